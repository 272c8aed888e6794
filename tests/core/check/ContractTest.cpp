// Holds every built-in contract to the pass that it describes.

#include "core/check/Forecast.h"
#include "core/support/Files.h"
#include "tests/support/Catch.h"
#include "tests/support/Engine.h"

#include <csignal>
#include <set>
#include <sys/mman.h>
#include <sys/wait.h>

using namespace pipeline_run;

namespace {
/// Keeps the IR between passes, whenever it holds a new set of ops.
struct Snapshots : RunObserver {
  std::map<std::vector<OpKind>, std::string> byKinds;

  void take(Program &program) {
    auto kinds = llvm::make_first_range(program.inventory().counts);
    if (std::string &text = byKinds[{kinds.begin(), kinds.end()}];
        text.empty()) {
      llvm::raw_string_ostream os(text);
      program.printWhole(os);
    }
  }

  LogicalResult afterStep(const Execution &execution,
                          Program &program) override {
    if (execution.succeeded)
      take(program);
    return success();
  }
};
} // namespace

/// The corpus files, and the stages that they go through on their way down.
static std::vector<std::string> buildCorpus(Engine &engine) {
  Snapshots snapshots;
  auto add = [&](const std::string &file, StringRef recipe) {
    INFO(file);
    std::unique_ptr<Program> program =
        engine.parse(readFile(PIPELINE_RUN_TESTS "/" + file, engine.diagnostics)
                         ->getBuffer());
    REQUIRE(program);
    snapshots.take(*program);
    REQUIRE(runPlan(*engine.plan(recipe), *program, {.observers = {&snapshots}},
                    engine.registry, engine.diagnostics) == ExitStatus::Done);
  };
  for (StringRef name :
       {"tosa", "tensors", "scalars", "vectors", "buffers", "buffer-softmax"})
    add("Inputs/corpus/" + name.str() + ".mlir", "pipeline: [lower-to: llvm]");
  add("workloads/small/conv.mlir",
      "pipeline: [include: bufferize, ownership-based-buffer-deallocation, "
      "convert-linalg-to-affine-loops]");
  add("workloads/small/heat.mlir",
      "pipeline: [include: bufferize, convert-linalg-to-parallel-loops, "
      "gpu-map-parallel-loops, convert-parallel-loops-to-gpu, lower-affine, "
      "gpu-kernel-outlining]");
  auto texts = llvm::make_second_range(snapshots.byKinds);
  return {texts.begin(), texts.end()};
}

/// A one-step plan for each pass with a contract, and for each of its options
/// that the contract mentions with a value.
static std::vector<Plan> planEachContract(Engine &engine) {
  // These print, or need an option or a schedule.
  const std::set<std::string> skipped{"print-ir", "print-op-stats",
                                      "view-op-graph",
                                      "transform-preload-library"};
  std::vector<Plan> plans;
  for (const std::string &name : engine.registry.contractNames()) {
    ContractPtr contract = engine.registry.findContract(name);
    if (!engine.registry.findPass(name) || contract->hostAccess ||
        contract->effects.front().unknown || skipped.contains(name))
      continue;
    std::set<std::string> spellings{name};
    for (const Effects &effects : contract->effects)
      if (!effects.unknown && !effects.optionValue.empty() &&
          effects.optionValue != "null")
        spellings.insert(name + "{" + effects.option + "=" +
                         effects.optionValue + "}");
    for (const std::string &spelling : spellings)
      plans.push_back(*engine.plan("pipeline: '" + spelling + "'"));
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
      return (sameForm &&
              (known.name == kind.name || known.name == kind.dialect())) ||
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

/// Runs `plan`, writes "worked PASS" and each surprise as lines, and puts the
/// original IR back.
static void tryPass(const Plan &plan, Program &program, mlir::ModuleOp original,
                    Engine &engine, raw_ostream &os) {
  const Step &step = plan.steps.front();
  Forecast forecast(plan.steps, &program, engine.registry);
  if (!forecast.of(step).offending.empty())
    return;
  size_t before = program.fingerprint();
  if (runPlan(plan, program, {}, engine.registry, engine.diagnostics) ==
      ExitStatus::Done) {
    for (const std::string &surprise :
         findSurprises(forecast.output, program.inventory()))
      os << step.summary() << ' ' << surprise << '\n';
    if (program.fingerprint() == before)
      return;
    os << "worked " << step.name << '\n';
  }
  mlir::OwningOpRef<mlir::ModuleOp> fresh = original.clone();
  program.module().getBodyRegion().takeBody(fresh->getBodyRegion());
  program.module()->setAttrs(original->getAttrDictionary());
  program.noteChange();
}

/// Calls `work` with each index below `count` in child processes, going on
/// after one that crashes or hangs: some upstream passes do on IR they don't
/// expect.
static void forEachInIsolation(size_t count, function_ref<void(size_t)> work) {
  auto *next = static_cast<size_t *>(mmap(nullptr, sizeof(size_t),
                                          PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  while (*next < count) {
    if (pid_t child = fork()) {
      waitpid(child, nullptr, 0);
      continue;
    }
    for (int signal : {SIGSEGV, SIGABRT, SIGILL, SIGFPE})
      std::signal(signal, SIG_DFL);
    close(STDERR_FILENO);
    while (*next < count) {
      alarm(10);
      work((*next)++);
    }
    _exit(0);
  }
  munmap(next, sizeof(size_t));
}

TEST_CASE("each pass keeps its contract on the corpus") {
  Engine engine;
  std::vector<Plan> plans = planEachContract(engine);
  int descriptor = memfd_create("findings", 0);
  llvm::raw_fd_ostream log(descriptor, /*shouldClose=*/true,
                           /*unbuffered=*/true);
  for (const std::string &text : buildCorpus(engine)) {
    std::unique_ptr<Program> program = engine.parse(text);
    REQUIRE(program);
    program->context().printOpOnDiagnostic(false);
    mlir::OwningOpRef<mlir::ModuleOp> original = program->module().clone();
    forEachInIsolation(plans.size(), [&](size_t i) {
      tryPass(plans[i], *program, *original, engine, log);
    });
  }

  auto written = llvm::MemoryBuffer::getOpenFile(descriptor, "findings", -1);
  SmallVector<StringRef> lines;
  (*written)->getBuffer().split(lines, '\n', -1, /*KeepEmpty=*/false);
  size_t passesThatWorked = 0;
  for (StringRef line : std::set(lines.begin(), lines.end())) {
    if (line.starts_with("worked "))
      ++passesThatWorked;
    else
      FAIL_CHECK(line.str());
  }
  CHECK(passesThatWorked >= 100);
}

TEST_CASE("built-in contracts name only what exists") {
  Engine engine;
  for (const std::string &name : engine.registry.contractNames()) {
    INFO(name);
    ContractPtr contract = engine.registry.findContract(name);
    const PassEntry *pass = engine.registry.findPass(name);
    CHECK((pass != nullptr) ==
          (contract->retired + contract->unneeded).empty());
    contract->forEachPattern([&](const OpPattern &pattern) {
      INFO(pattern.str());
      OpKind kind{pattern.name};
      CHECK((kind.name.empty() || engine.registry.hasDialect(kind.dialect())));
      CHECK((kind.isDialect() || kind.isFeature() ||
             engine.registry.findOp(kind.name)));
    });
    for (const auto &[option, rule] : contract->options)
      CHECK((rule.agreesOn || (pass && pass->findOption(option))));
    if (contract->separable)
      for (const std::string &option : contract->separable->options)
        CHECK(pass->findOption(option));
    for (const Effects &effects : contract->effects)
      CHECK((effects.option.empty() ||
             (pass && pass->findOption(effects.option))));
  }
}
