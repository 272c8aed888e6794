#ifndef PIPELINE_RUN_CORE_SESSION_INVOCATION_H
#define PIPELINE_RUN_CORE_SESSION_INVOCATION_H

#include "core/check/Checker.h"
#include "core/plan/Planner.h"
#include "core/run/Runner.h"
#include "core/session/Session.h"

#include <list>

namespace pipeline_run {

struct InvocationOptions {
  /// For each program that is made from here on.
  ProgramOptions program;
  /// Whether those use the session's threads. A fork has none of them.
  bool isParallel = true;
  /// For each run: MLIR's `--mlir-print-ir-*` flags apply, and these executors
  /// follow the run's own.
  bool printIR = false;
  SmallVector<StepExecutor *> executors;
  /// Whether runs use the session's cache, if it has one. Turn it off to
  /// measure their times.
  bool usesCache = true;
};

/// One piece of work in a session. It owns all that the work leaves behind: the
/// IR, the diagnostics and the files read. It is cheap to make, and belongs to
/// one thread at a time.
///
///   Invocation invocation(session, llvm::errs());
///   std::optional<Plan> plan = invocation.plan("pipeline: [cse]");
///   Program *program = plan ? invocation.load("input.mlir") : nullptr;
///   if (program &&
///       invocation.checkAndRun(*plan, *program) == ExitStatus::Done)
///     program->print(llvm::outs());
///
/// Whatever returns null or nothing has reported an error.
class Invocation {
public:
  /// Diagnostics are printed to `messages` as they come.
  Invocation(Session &session, raw_ostream &messages,
             InvocationOptions options = {})
      : session(session), options(std::move(options)), diagnostics(messages) {}
  Invocation(const Invocation &) = delete;

  Session &session;
  InvocationOptions options;
  Diagnostics diagnostics;
  FileReader files{diagnostics};
  Loader loader{files, diagnostics};

  Registry &registry() { return session.registry(); }
  /// Null unless runs may be skipped, given the options.
  Cache *cache() const;

  /// A plan needs only the session, so other invocations may run it too.
  std::optional<Plan> plan(const Recipe &recipe,
                           const PlanOptions &planOptions = {});
  std::optional<Plan> plan(StringRef yaml, const PlanOptions &planOptions = {});

  // A program lives as long as the invocation, or until it is released.

  /// A program without a module yet.
  Program &createProgram();
  /// Reads MLIR text or bytecode from a file, or standard input for "-".
  Program *load(StringRef path);
  Program *parse(std::unique_ptr<llvm::MemoryBuffer> input);
  Program *parse(StringRef ir, StringRef name);
  /// An independent copy of a valid program, which may be another invocation's.
  Program *clone(Program &original);
  void release(Program &program);

  /// As `checkPlan`.
  LogicalResult check(const Plan &plan, Program *input,
                      const CheckOptions &checkOptions = {});
  /// As `runPlan`, but without the steps whose result the cache has.
  ExitStatus run(const Plan &plan, Program &program,
                 RunOptions runOptions = {});
  /// An error of the check is a misuse, and then nothing runs.
  ExitStatus checkAndRun(const Plan &plan, Program &program,
                         const RunOptions &runOptions = {});

private:
  Program *keepIf(LogicalResult isValid, Program &program);

  std::list<Program> programs;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SESSION_INVOCATION_H
