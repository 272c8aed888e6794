#include "core/testing/tune/Outcome.h"

namespace pipeline_run::tune {

StringRef toString(Status status) {
  static constexpr StringRef names[] = {"ok",     "over-limit", "wrong",
                                        "failed", "crashed",    "timeout"};
  return names[llvm::to_underlying(status)];
}

Problem Problem::fromErrors(ArrayRef<Diagnostic> diagnostics) {
  Problem problem;
  llvm::raw_string_ostream log(problem.log);
  for (const Diagnostic &diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::Error)
      continue;
    if (problem.summary.empty())
      problem.summary = StringRef(diagnostic.message).split('\n').first;
    diagnostic.print(log);
  }
  return problem;
}

Problem Problem::fromAccident(StringRef what, StringRef accident,
                              StringRef output) {
  return {accident.contains("timed out") ? Status::Timeout : Status::Crashed,
          (what + " " + accident).str(), output.str()};
}

Status Candidate::status() const {
  return measurement->problem ? measurement->problem->status
         : isOverLimit        ? Status::OverLimit
                              : Status::Ok;
}

std::optional<double> Candidate::timeMs() const {
  return measurement->problem ? std::nullopt
                              : measurement->callTimes.estimate();
}

std::optional<double> Candidate::dividedMs() const {
  std::optional<double> ms = timeMs();
  return ms ? std::optional(*ms / divisor) : ms;
}

std::pair<int, double> Outcome::costOf(const Candidate &candidate) const {
  Status status = candidate.status();
  if (status > Status::OverLimit)
    return {llvm::to_underlying(Status::Failed), 0};
  if (status == Status::OverLimit || objective == Objective::PeakBytes)
    return {llvm::to_underlying(status),
            static_cast<double>(*candidate.measurement->peakBytes)};
  return {0, objective == Objective::Time ? *candidate.dividedMs()
                                          : *candidate.compileMs()};
}

static auto rankOf(const Candidate &candidate, const Outcome &outcome) {
  return std::tuple(outcome.costOf(candidate), candidate.dividedMs(),
                    candidate.number);
}

std::vector<const Candidate *> Outcome::ranking() const {
  std::vector<const Candidate *> sorted;
  llvm::append_range(sorted, llvm::make_pointer_range(candidates));
  std::ranges::sort(sorted, {}, [&](const Candidate *candidate) {
    return rankOf(*candidate, *this);
  });
  return sorted;
}

const Candidate *Outcome::best() const {
  auto first =
      std::ranges::min_element(candidates, {}, [&](const Candidate &candidate) {
        return rankOf(candidate, *this);
      });
  return first != candidates.end() && first->status() == Status::Ok ? &*first
                                                                    : nullptr;
}

} // namespace pipeline_run::tune
