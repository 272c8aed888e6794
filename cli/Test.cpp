#include "cli/CallFlags.h"
#include "core/support/Text.h"
#include "core/testing/Suite.h"

#include "llvm/Support/Format.h"

namespace pipeline_run {
namespace {

class TestCommand : public Command {
  void declare(CLI::App &app) override {
    app.add_option("PATH", options.paths, "Recipe files, or folders of them")
        ->required()
        ->type_name("");
    app.add_option("--filter", options.filter,
                   "Run only the tests whose name contains this");
    app.add_option("--shard", shard, "Run every Nth test, from the Ith")
        ->type_name("I/N");
    app.add_option("--timeout", options.timeoutSeconds,
                   "For each test (default: 60; 0 for none)")
        ->type_name("SECONDS")
        ->check(CLI::NonNegativeNumber.description(""));
    app.add_flag("--update", options.update, "Rewrite the golden files");
    app.add_option("--junit", options.junitPath, "Write JUnit XML")
        ->type_name("FILE");
    app.add_option("--report", options.reportPath,
                   "Write each test's status and step times")
        ->type_name("FILE.json");
    CLI::Option *baseline =
        app.add_option("--baseline", options.baselinePath,
                       "Fail the tests with a step slower than in this report")
            ->type_name("REPORT.json");
    app.add_option("--max-slowdown", options.maxSlowdown,
                   "How many times slower a step may be (default: 1.5)")
        ->type_name("RATIO")
        ->check(CLI::PositiveNumber.description(""))
        ->needs(baseline);
    declareSplitFlag(app, options.splitMarker);
    plan.declare(app);
    jit.declare(app);
    jit.declareReference(app);
  }

  ExitStatus run(CommandContext &context) override {
    auto [index, count] = StringRef(shard).split('/');
    if (index.getAsInteger(10, options.shard) ||
        count.getAsInteger(10, options.shardCount) || options.shard < 1 ||
        options.shard > options.shardCount) {
      context.diagnostics.error("--shard is I/N with I from 1 to N, not '" +
                                shard + "'");
      return ExitStatus::Misuse;
    }
    // A report may become a baseline, and a cached step has no time.
    context.invocation.options.usesCache =
        options.reportPath.empty() && options.baselinePath.empty();
    if (failed(plan.resolve(context)))
      return ExitStatus::Misuse;
    std::optional<Environment> environment = jit.resolve(context, plan.options);
    if (!environment)
      return ExitStatus::Misuse;

    options.jobs = context.flags.threads;
    options.verbose = context.flags.verbose;
    options.quiet = context.diagnostics.quiet;
    options.flagsToRepeat = jit.repeat(context, plan) + repeatLimits();
    options.flagsOfPlainRun = context.flags.repeat();
    return runSuite(options, *environment, llvm::outs());
  }

  std::string repeatLimits() const {
    std::string flags;
    llvm::raw_string_ostream os(flags);
    if (options.timeoutSeconds != SuiteOptions().timeoutSeconds)
      os << llvm::format(" --timeout %g", options.timeoutSeconds);
    if (!options.splitMarker.empty())
      os << " --split-input-file=" << shellQuote(options.splitMarker);
    if (!options.baselinePath.empty())
      os << " --baseline " << shellQuote(options.baselinePath)
         << llvm::format(" --max-slowdown %g", options.maxSlowdown);
    return flags;
  }

  SuiteOptions options;
  std::string shard = "1/1";
  PlanFlags plan;
  JitFlags jit;
};

} // namespace

std::unique_ptr<Command> makeTestCommand() {
  return std::make_unique<TestCommand>();
}

} // namespace pipeline_run
