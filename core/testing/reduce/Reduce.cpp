#include "core/testing/reduce/Reduce.h"

#include "core/support/Files.h"
#include "core/support/Text.h"
#include "core/testing/Bisect.h"
#include "core/testing/reduce/Edit.h"
#include "core/testing/reduce/Start.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <spdlog/spdlog.h>

namespace pipeline_run {
namespace reduction {
namespace {

/// The positions `begin` to `end` in a list of sites.
struct Span {
  template <typename T>
  void eraseFrom(std::vector<T> &list) const {
    list.erase(list.begin() + begin, list.begin() + end);
  }

  size_t begin, end;
};

/// One kind of change to the best case, at any span of its sites.
struct Move {
  StringRef name;
  /// Called again whenever the best case has changed.
  function_ref<size_t()> countSites;
  /// Runs in a fork, on a copy of the best case. False if nothing comes of it.
  function_ref<bool(Span, Case &, const Channel &)> propose;
  /// Makes the same case in this process, given what that fork has sent.
  function_ref<Case(Span, const ChildResult &)> adopt;
  bool takesRuns = true;
};

class Search {
public:
  Search(Examiner &examiner, Start start, double startMs)
      : examiner(examiner), options(examiner.options),
        invocation(examiner.environment.invocation), symptom(start.symptom),
        startMs(startMs) {
    // A candidate may loop for ever.
    examiner.maxSeconds = 2 + 10 * start.evidence.wallMs / 1000;
    examiner.environment.callOptions.child.timeoutSeconds =
        *examiner.maxSeconds / 2;
    accept(std::move(start.first), start.evidence);
    showProgress();
  }

  /// Ends when no edit helps at any single site.
  void run() {
    while (!mustStop()) {
      unsigned before = improvements;
      wasHasty = false;
      dropSteps();
      dropOptions();
      for (const Edit &edit : edits)
        if (apply(edit))
          for (const Edit &tidying : edits)
            if (tidying.tidies && &tidying != &edit)
              apply(tidying);
      isThorough = improvements == before;
      if (isThorough && !wasHasty)
        return;
    }
  }

  bool isInterrupted() const {
    return options.isInterrupted() || getSecondsLeft() <= 0;
  }
  bool hasFailed() const { return failedToSave; }
  bool hasInterpreted() const { return wasInterpreted; }
  std::string describeBest() const {
    return countOf(best.steps.size(), "step") + " and " +
           countOf(program ? program->opCount() : 0, "op");
  }

private:
  bool mustStop() const { return failedToSave || isInterrupted(); }
  double getSecondsLeft() const {
    return options.timeoutSeconds.value_or(HUGE_VAL) -
           (nowMs() - startMs) / 1000;
  }

  /// Tries ever shorter runs of the sites, from the last to the first, so that
  /// a success leaves the positions of the rest as they are.
  bool sweep(const Move &move) {
    unsigned before = improvements;
    size_t count = mustStop() ? 0 : move.countSites();
    for (size_t length = move.takesRuns ? count : 1; length > 0 && count > 0;
         length = length == 1 ? 0 : std::min(count, (length + 1) / 2)) {
      unsigned beforeRound = improvements;
      for (size_t end = count; end > 0 && !mustStop();) {
        SmallVector<Span> batch;
        for (; end > 0 && batch.size() < options.jobs; end = batch.back().begin)
          batch.push_back({end - std::min(end, length), end});
        if (std::optional<Span> taken = tryBatch(batch, move)) {
          spdlog::debug("{}: {}", move.name.str(), describeBest());
          count = mustStop() ? 0 : move.countSites();
          end = std::min(taken->begin, count);
        }
        showProgress();
      }
      // Another edit is likelier to help than a finer comb, while any does.
      constexpr size_t patience = 8;
      if (!isThorough && beforeRound == improvements &&
          count >= patience * length) {
        wasHasty |= length > 1;
        break;
      }
    }
    return improvements != before;
  }

  /// Takes the first candidate in order that fails alike, so the result does
  /// not depend on how many run at once.
  std::optional<Span> tryBatch(ArrayRef<Span> batch, const Move &move) {
    std::optional<Span> taken;
    ChildResult evidence;
    examiner.maxSeconds = std::min(*examiner.maxSeconds, getSecondsLeft());
    runInChildren(
        batch.size(), options.jobs, examiner.getForkOptions(),
        [&](size_t i, const Channel &channel) {
          Case candidate = best;
          if (move.propose(batch[i], candidate, channel))
            examiner.examine(candidate, channel);
        },
        [&](size_t i, ChildResult child) {
          if (!taken && Symptom::of(child, options).matches(symptom)) {
            taken = batch[i];
            evidence = std::move(child);
          }
        });
    candidates += batch.size();
    if (taken)
      accept(move.adopt(*taken, evidence), evidence);
    return taken;
  }

  /// For a change to the recipe, which is safe to make in this process too.
  void sweepRecipe(StringRef name, function_ref<size_t()> countSites,
                   function_ref<void(Span, Case &)> change) {
    auto propose = [&](Span span, Case &candidate, const Channel &) {
      change(span, candidate);
      return true;
    };
    auto adopt = [&](Span span, const ChildResult &) {
      Case changed = best;
      change(span, changed);
      return changed;
    };
    sweep({name, countSites, propose, adopt});
  }

  void dropSteps() {
    sweepRecipe(
        "drop steps", [&] { return best.steps.size(); },
        [](Span span, Case &changed) { span.eraseFrom(changed.steps); });
  }

  void dropOptions() {
    for (size_t i : llvm::seq(best.steps.size()))
      sweepRecipe(
          "drop options", [&] { return best.steps[i].options.size(); },
          [&](Span span, Case &changed) {
            span.eraseFrom(changed.steps[i].options);
          });
  }

  bool apply(const Edit &edit) {
    std::vector<Site> sites;
    auto getDraft = [&] {
      return Draft{program->module(), best.entry, best.arguments};
    };
    auto countSites = [&] {
      sites = edit.find(getDraft());
      return sites.size();
    };
    auto propose = [&](Span span, Case &candidate, const Channel &channel) {
      Size before(program->module(), best);
      Draft draft = getDraft();
      edit.apply(draft,
                 ArrayRef(sites).take_front(span.end).drop_front(span.begin));
      if (failed(mlir::verify(draft.module)))
        return false;
      candidate.ir = printWhole(*program);
      candidate.arguments = draft.arguments;
      if (!(Size(draft.module, candidate) < before))
        return false;
      send(channel, IR, candidate.ir);
      for (const std::string &argument : candidate.arguments)
        send(channel, Argument, argument);
      return true;
    };
    auto adopt = [&](Span, const ChildResult &child) {
      Case edited = best;
      edited.ir = findMessages(child, IR).front();
      edited.arguments = findMessages(child, Argument);
      return edited;
    };
    return sweep({edit.name, countSites, propose, adopt, edit.takesRuns});
  }

  void accept(Case smaller, const ChildResult &evidence) {
    Case before = std::exchange(best, std::move(smaller));
    ++improvements;
    if (program)
      invocation.release(*program);
    program = invocation.parse(best.ir, "input.mlir");
    failedToSave = !program ||
                   failed(best.save(options.folder, symptom.description,
                                    options.tolerance, invocation.diagnostics));
    for (const std::string &path : before.getSchedulePaths(options.folder))
      if (!llvm::is_contained(best.getSchedulePaths(options.folder), path))
        std::ignore = llvm::sys::fs::remove(path);

    // From here on, the interpreter must find no undefined behaviour.
    for (const std::string &work : findMessages(evidence, Work)) {
      wasInterpreted = true;
      examiner.environment.reference = ReferenceKind::Interpreter;
      examiner.environment.maxWork = 100'000 + 4 * std::stoull(work);
    }
  }

  void showProgress() {
    if (!options.progress || nowMs() < nextShownMs)
      return;
    nextShownMs = nowMs() + 1000;
    *options.progress << llvm::formatv(
        "{0,4:f0} s: {1}, after {2}\n", (nowMs() - startMs) / 1000,
        describeBest(), countOf(candidates, "candidate"));
  }

  Examiner &examiner;
  const ReduceOptions &options;
  Invocation &invocation;
  const Symptom symptom;
  const double startMs;
  const std::vector<Edit> edits = getEdits();

  Case best;
  /// The best case's IR. Only forks edit it.
  Program *program = nullptr;
  unsigned improvements = 0;
  size_t candidates = 0;
  double nextShownMs = 0;
  bool failedToSave = false, wasInterpreted = false;
  /// Whether sweeps go down to single sites, and whether one has not.
  bool isThorough = false, wasHasty = false;
};

} // namespace
} // namespace reduction

ExitStatus reduce(const Plan &plan, Program &program,
                  const ReduceOptions &options, const Environment &environment,
                  raw_ostream &os) {
  using namespace reduction;
  double startMs = nowMs();
  Diagnostics &diagnostics = environment.diagnostics;
  std::vector<std::string> outputs =
      Case{plan.steps}.getSchedulePaths(options.folder);
  std::string recipe = resolvePath(options.folder, "recipe.yaml"),
              input = resolvePath(options.folder, "input.mlir");
  llvm::append_values(outputs, recipe, input);
  if (failed(checkOutputs(outputs, environment.invocation.files.filesRead(),
                          diagnostics)))
    return ExitStatus::Misuse;

  llvm::SmallString<128> scratch;
  llvm::sys::fs::createUniquePath("pipeline-run-reduce-%%%%%%", scratch,
                                  /*MakeAbsolute=*/true);
  if (failed(createFolder(scratch, diagnostics)))
    return ExitStatus::Failed;
  llvm::scope_exit removeScratch(
      [&] { std::ignore = llvm::sys::fs::remove_directories(scratch); });

  std::string given = countOf(plan.steps.size(), "step") + " and " +
                      countOf(program.opCount(), "op");
  Examiner examiner{options, environment, scratch.str().str()};
  Start start;
  if (ExitStatus status = findStart(plan, program, examiner, start);
      status != ExitStatus::Done)
    return status;
  if (failed(createFolder(options.folder, diagnostics)))
    return ExitStatus::Failed;
  std::string failure = start.symptom.description;

  Search search(examiner, std::move(start), startMs);
  search.run();
  if (search.hasFailed())
    return ExitStatus::Failed;
  os << (search.isInterrupted() ? "stopped early, having reduced " : "reduced ")
     << given << " to " << search.describeBest() << "\n  failure: " << failure
     << '\n';
  std::string files = shellQuote(recipe) + " " + shellQuote(input);
  if (options.goal == ReduceOptions::Goal::WrongResult)
    os << "  reference: "
       << (search.hasInterpreted() ? "the interpreter" : "compiled code")
       << "\n  repeat with: pipeline-run test " << shellQuote(recipe)
       << options.flagsToRepeat << '\n';
  else if (options.goal == ReduceOptions::Goal::UsersTest)
    os << "  repeat with: " << shellQuote(options.text) << ' ' << files << '\n';
  else
    os << "  repeat with: pipeline-run " << files << options.flagsToRepeat
       << '\n';
  return ExitStatus::Done;
}

} // namespace pipeline_run
