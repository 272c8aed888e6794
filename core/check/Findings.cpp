#include "core/check/Findings.h"

#include "core/support/Text.h"

using namespace pipeline_run;

Severity Findings::severityOf(Presence presence) const {
  return presence == Presence::Certain && !forecast.isAdvisory
             ? Severity::Error
             : Severity::Warning;
}

void Findings::finish(Diagnostics::Builder finding,
                      std::optional<Remedy> remedy) const {
  size_t position = diagnostics.all().size();
  {
    Diagnostics::Builder reportedHere = std::move(finding);
  }
  // A finding that repeats an earlier one is dropped.
  if (!remedy || diagnostics.all().size() == position)
    return;
  remedy->diagnostic = position;
  details.remedies.push_back(std::move(*remedy));
}

Diagnostics::Builder Findings::report(Presence presence, const Step &step,
                                      const Twine &message) const {
  Diagnostics::Builder finding =
      diagnostics.emit(severityOf(presence), step.place, message);
  step.noteIncludes(finding);
  return finding;
}

SmallVector<const Step *> Findings::before(const Step &step) const {
  return llvm::to_vector(llvm::reverse(
      ArrayRef(forecast.passes).take_while([&](const Step *other) {
        return other != &step && other->number <= step.number;
      })));
}

ArrayRef<const Step *> Findings::after(const Step &step) const {
  return ArrayRef(forecast.passes)
      .drop_front(before(step).size())
      .drop_while([&](const Step *other) { return other == &step; });
}

std::string Findings::describeOrigin(const Step *origin, Presence presence,
                                     ArrayRef<OpKind> kinds) {
  constexpr size_t maxNames = 4;
  std::vector<std::string> names;
  // A feature says less than the ops that show it.
  bool hasOps = !llvm::all_of(kinds, std::mem_fn(&OpKind::isFeature));
  for (const OpKind &kind : kinds) {
    if (hasOps && kind.isFeature())
      continue;
    std::string name = kind.isDialect()
                           ? OpKind{kind.name + " ops", kind.form}.str()
                           : kind.str();
    if (!llvm::is_contained(names, name))
      names.push_back(std::move(name));
  }
  if (names.size() > maxNames) {
    names[maxNames - 1] = std::to_string(names.size() - maxNames + 1) + " more";
    names.resize(maxNames);
  }
  std::string subject =
      !origin
          ? "the input holds "
          : origin->label() +
                (presence == Presence::Certain ? " creates " : " may create ");
  return subject + listInWords(names, "and");
}
