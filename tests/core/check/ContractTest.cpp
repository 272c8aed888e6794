// Holds every built-in contract to the pass that it describes. Each pass runs
// on all of tests/Inputs/corpus, and on the chunks in tests/Inputs/contracts
// that name it. It must change at least one input, and crash on none that its
// contract admits. A chunk names passes in lines of pipeline text:
//
//   // PASSES: a, b         each changes the chunk
//   // IN TURN: a, b        each changes what the one before has left
//   // ONLY READ BY: a, b   each leaves the chunk as it is

#include "core/check/Forecast.h"
#include "core/check/Triggers.h"
#include "core/ir/Chunks.h"
#include "core/ir/Features.h"
#include "tests/support/Catch.h"
#include "tests/support/Engine.h"

#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <fcntl.h>
#include <set>
#include <sys/mman.h>
#include <sys/wait.h>

using namespace pipeline_run;

namespace {
struct Sample {
  /// Where it comes from, for messages.
  std::string origin;
  std::string ir;
  /// Whether passes also run on it if their contracts give them no work there.
  bool triesIdlePasses = true;
};

/// Keeps the IR between passes, whenever it holds a new set of ops.
struct Snapshots : RunObserver {
  std::string file;
  std::map<std::vector<OpKind>, Sample> byKinds;

  void take(Program &program, const std::string &moment) {
    auto kinds = llvm::make_first_range(program.inventory().counts);
    if (Sample &sample = byKinds[{kinds.begin(), kinds.end()}];
        sample.ir.empty()) {
      sample.origin = file + ", as of " + moment;
      llvm::raw_string_ostream os(sample.ir);
      program.printWhole(os);
    }
  }

  LogicalResult afterStep(const Execution &execution,
                          Program &program) override {
    if (execution.succeeded)
      take(program, execution.step.name);
    return success();
  }
};

/// How a pass has fared on a sample.
enum class Outcome : char { Crashed, Rejected, Failed, Unchanged, Changed };
} // namespace

/// The paths of the files in tests/Inputs/`folder`, from tests/.
static std::vector<std::string> listInputs(const std::string &folder) {
  std::vector<std::string> paths;
  for (const std::string &name :
       listFolder(PIPELINE_RUN_TESTS "/Inputs/" + folder))
    paths.push_back(resolvePath("Inputs/" + folder, name));
  REQUIRE(!paths.empty());
  llvm::sort(paths);
  return paths;
}

/// The corpus files, and the stages that they go through on their way down.
static std::vector<Sample> buildCorpus(Engine &engine) {
  Snapshots snapshots;
  auto add = [&](const std::string &file, StringRef recipe) {
    INFO(file);
    Program *program = engine.load(PIPELINE_RUN_TESTS "/" + file);
    REQUIRE(program);
    snapshots.file = file;
    snapshots.take(*program, "its input");
    REQUIRE(engine.run(*engine.plan(recipe), *program,
                       {.observers = {&snapshots}}) == ExitStatus::Done);
    engine.release(*program);
  };
  for (const std::string &name : listInputs("corpus"))
    add(name, "pipeline: [lower-to: llvm]");
  add("workloads/small/conv.mlir",
      "pipeline: [include: bufferize, ownership-based-buffer-deallocation, "
      "convert-linalg-to-affine-loops]");
  add("workloads/small/heat.mlir",
      "pipeline: [include: bufferize, convert-linalg-to-parallel-loops, "
      "gpu-map-parallel-loops, convert-parallel-loops-to-gpu, lower-affine, "
      "gpu-kernel-outlining]");
  // Most passes are idle on most samples, and would take most of the time.
  constexpr size_t idleStride = 12;
  std::vector<Sample> samples;
  for (Sample &sample : llvm::make_second_range(snapshots.byKinds)) {
    sample.triesIdlePasses = samples.size() % idleStride == 0;
    samples.push_back(std::move(sample));
  }
  return samples;
}

/// The chunks in tests/Inputs/contracts.
static std::vector<Sample> readChunks(Engine &engine) {
  std::vector<Sample> samples;
  for (const std::string &file : listInputs("contracts")) {
    auto text = engine.files.read(PIPELINE_RUN_TESTS "/" + file);
    REQUIRE(text);
    for (auto &chunk :
         splitInput(std::move(text), "// -----", engine.diagnostics)) {
      size_t line = chunk->getBuffer().find_first_not_of('\n') + 1;
      samples.push_back(
          {file + ":" + std::to_string(line), chunk->getBuffer().str()});
    }
  }
  return samples;
}

/// A one-step plan for each pass in the pipeline text that follows `keyword` on
/// a line of `sample`.
static std::vector<Plan> planNamedPasses(const Sample &sample,
                                         StringRef keyword, Engine &engine) {
  std::vector<Plan> plans;
  for (StringRef line : llvm::split(sample.ir, '\n')) {
    if (!line.consume_front(keyword))
      continue;
    std::optional<Plan> all = engine.plan("pipeline: " + quoteYaml(line.trim()),
                                          {.allowHostAccess = true});
    INFO(engine.printed);
    REQUIRE(all);
    for (const Step &step : all->steps)
      plans.push_back({.steps = {step}, .allowsHostAccess = true});
  }
  return plans;
}

/// A one-step plan for each pass with a contract, and for each of its options
/// that the contract mentions with a value. A pass that may do anything, or
/// that needs host access, runs only where a chunk names it.
static std::vector<Plan> planEachContract(Engine &engine) {
  std::vector<Plan> plans;
  for (const std::string &name : engine.registry().contractNames()) {
    ContractPtr contract = engine.registry().findContract(name);
    if (!engine.registry().findPass(name) || contract->hostAccess ||
        contract->cases.front().unknown)
      continue;
    std::set<std::string> spellings{name};
    for (const ContractCase &effects : contract->cases)
      if (!effects.unknown && !effects.optionValue.empty() &&
          effects.optionValue != "null")
        spellings.insert(name + "{" + effects.option + "=" +
                         effects.optionValue + "}");
    for (const std::string &spelling : spellings)
      if (std::optional<Plan> plan =
              engine.plan("pipeline: '" + spelling + "'"))
        plans.push_back(std::move(*plan));
  }
  return plans;
}

/// What the IR holds against the forecast, in words.
static std::vector<std::string> findSurprises(const OpSet &expected,
                                              const Inventory &actual) {
  std::vector<std::string> surprises;
  for (const OpKind &kind : llvm::make_first_range(actual.counts)) {
    auto allows = [&](const OpKind &known) {
      bool sameForm =
          (known.form == Form::Tensor) == (kind.form == Form::Tensor);
      // A terminator comes with the op that it belongs to.
      bool isTerminator = llvm::any_of(
          std::array{"yield", "return", "condition", "reduce", "terminator",
                     "in_parallel"},
          [&](StringRef end) { return StringRef(kind.name).ends_with(end); });
      return (sameForm && (withoutFeature(known.name) == kind.name ||
                           known.name == kind.dialect())) ||
             (isTerminator && known.dialect() == kind.dialect());
    };
    if (!kind.isFeature() &&
        llvm::none_of(llvm::make_first_range(expected.facts()), allows))
      surprises.push_back("creates or leaves " + kind.str());
  }
  for (const auto &[kind, fact] : expected.facts())
    if (fact.presence == Presence::Certain && !actual.has(OpPattern{kind.name}))
      surprises.push_back("removes or does not create " + kind.str());
  return surprises;
}

/// Runs `plan`, writes a line for each surprise, and puts the `original` IR
/// back unless that is null.
static Outcome tryPass(const Plan &plan, const Sample &sample, Program &program,
                       mlir::ModuleOp original, Engine &engine,
                       raw_ostream &os) {
  Forecast forecast(plan.steps, &program, engine.registry());
  const Step &step = plan.steps.front();
  if (!forecast.of(step).offending.empty())
    return Outcome::Rejected;
  if (forecast.of(step).work == Presence::Absent && !sample.triesIdlePasses)
    return Outcome::Unchanged;
  size_t before = program.fingerprint();
  Outcome outcome = Outcome::Failed;
  if (engine.run(plan, program) == ExitStatus::Done) {
    for (const std::string &surprise :
         findSurprises(forecast.output, program.inventory()))
      os << step.summary() << ' ' << surprise << '\t' << sample.origin << '\n';
    if (program.fingerprint() == before)
      return Outcome::Unchanged;
    outcome = Outcome::Changed;
  }
  if (original)
    program.adopt(original.clone());
  return outcome;
}

/// Tries each plan in a child process, and goes on in a new one after a crash
/// or a hang.
static std::vector<Outcome> tryPasses(ArrayRef<Plan> plans,
                                      const Sample &sample, bool inTurn,
                                      Engine &engine, raw_ostream &os) {
  INFO(sample.origin);
  Program *program = engine.parse(sample.ir);
  INFO(engine.printed);
  REQUIRE(program);
  program->context().printOpOnDiagnostic(false);

  // The number of plans begun, and then the outcomes. Both start as zeros.
  size_t bytes = sizeof(size_t) + plans.size();
  auto *next =
      static_cast<size_t *>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  auto *shared = reinterpret_cast<Outcome *>(next + 1);
  while (*next < plans.size()) {
    if (pid_t child = fork()) {
      REQUIRE(waitpid(child, nullptr, 0) == child);
      continue;
    }
    for (int signal : {SIGSEGV, SIGABRT, SIGILL, SIGFPE})
      std::signal(signal, SIG_DFL);
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    mlir::ModuleOp original = inTurn ? nullptr : program->module().clone();
    while (*next < plans.size()) {
      alarm(30);
      size_t i = (*next)++;
      shared[i] = tryPass(plans[i], sample, *program, original, engine, os);
    }
    _exit(0);
  }
  std::vector<Outcome> outcomes(shared, shared + plans.size());
  munmap(next, bytes);
  engine.release(*program);
  return outcomes;
}

TEST_CASE("each pass keeps its contract, and each contract is put to use") {
  Engine engine;
  int descriptor = memfd_create("findings", 0);
  llvm::raw_fd_ostream log(descriptor, /*shouldClose=*/true,
                           /*unbuffered=*/true);
  llvm::StringSet<> exercised;
  auto tryOn = [&](const Sample &sample, ArrayRef<Plan> plans, Outcome wanted,
                   bool isRequired, bool inTurn = false) {
    std::vector<Outcome> outcomes =
        tryPasses(plans, sample, inTurn, engine, log);
    for (auto [plan, outcome] : llvm::zip_equal(plans, outcomes)) {
      const Step &step = plan.steps.front();
      if (outcome == wanted)
        exercised.insert(step.name);
      else if (outcome == Outcome::Crashed)
        log << step.summary() << " crashes\t" << sample.origin << '\n';
      else if (isRequired)
        log << step.summary() << " does not do as its chunk says\t"
            << sample.origin << '\n';
    }
  };

  std::vector<Plan> plans = planEachContract(engine);
  for (const Sample &sample : buildCorpus(engine))
    tryOn(sample, plans, Outcome::Changed, /*isRequired=*/false);
  for (const Sample &sample : readChunks(engine))
    for (auto [keyword, wanted] : {std::pair{"// PASSES:", Outcome::Changed},
                                   {"// IN TURN:", Outcome::Changed},
                                   {"// ONLY READ BY:", Outcome::Unchanged}})
      if (std::vector<Plan> named = planNamedPasses(sample, keyword, engine);
          !named.empty())
        tryOn(sample, named, wanted, /*isRequired=*/true,
              /*inTurn=*/StringRef(keyword).contains("TURN"));

  // Each finding is shown once, with the first sample that has it.
  auto written = llvm::MemoryBuffer::getOpenFile(descriptor, "findings", -1);
  std::map<StringRef, StringRef> findings;
  for (StringRef line : llvm::split((*written)->getBuffer(), '\n'))
    if (!line.empty())
      findings.insert(line.split('\t'));
  for (auto [finding, origin] : findings)
    FAIL_CHECK(finding.str() << " on " << origin.str());
  for (const std::string &name : engine.registry().contractNames())
    if (engine.registry().findPass(name) && !exercised.contains(name))
      FAIL_CHECK("nothing exercises the contract of "
                 << name << "; add a chunk to tests/Inputs/contracts");
}

TEST_CASE("built-in contracts name only what exists") {
  Engine engine;
  for (const std::string &name : engine.registry().contractNames()) {
    INFO(name);
    ContractPtr contract = engine.registry().findContract(name);
    const PassEntry *pass = engine.registry().findPass(name);
    CHECK((pass != nullptr) ==
          (contract->retired + contract->unneeded).empty());
    contract->forEachPattern([&](const OpPattern &pattern) {
      INFO(pattern.str());
      OpKind kind{pattern.name};
      CHECK(
          (kind.name.empty() || engine.registry().hasDialect(kind.dialect())));
      CHECK((!kind.isFeature() ||
             llvm::is_contained(featureNames(), withoutOp(kind.name))));
      StringRef op = withoutFeature(kind.name);
      // Enzyme's cache ops are read in generic form, and are not registered.
      CHECK((!op.contains('.') || engine.registry().findOp(op) ||
             llvm::is_contained({"enzyme.init", "enzyme.push", "enzyme.pop"},
                                op)));
    });
    for (const auto &[option, rule] : contract->options)
      CHECK((rule.agreesOn || (pass && pass->findOption(option))));
    if (contract->separable)
      for (const std::string &option : contract->separable->options)
        CHECK(pass->findOption(option));
    for (const ContractCase &effects : contract->cases) {
      CHECK((effects.option.empty() ||
             (pass && pass->findOption(effects.option))));
      for (const std::string &inner : effects.actsAs)
        CHECK((engine.registry().findPass(inner) &&
               engine.registry().findContract(inner)));
    }
    for (const Hazard &hazard : contract->hazards) {
      CHECK((hazard.option.empty() || pass->findOption(hazard.option)));
      CHECK((hazard.trigger.empty() ||
             llvm::is_contained(triggerNames(), hazard.trigger)));
    }
  }
}

TEST_CASE("every pass has a contract") {
  Engine engine;
  for (const std::string &name : engine.registry().passNames()) {
    INFO(name);
    CHECK(engine.registry().findContract(name));
  }
}
