#include "tests/support/Catch.h"
#include "tests/support/Engine.h"

#include "llvm/Support/FormatVariadic.h"

#include <malloc.h>
#include <thread>

using namespace pipeline_run;

static constexpr StringRef squares = R"(
func.func @f(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.addi %a, %b : i32
  return %c : i32
})";

static size_t countOps(Program &program, StringRef name) {
  auto found = program.inventory().counts.find({name.str()});
  return found == program.inventory().counts.end() ? 0 : found->second;
}

/// Runs the `n`th of many different recipes on an input of its own. Every fifth
/// succeeds, and the others fail in a different phase each, with a diagnostic
/// that holds the run's name. Returns what was not as expected, if anything.
static std::string runNumbered(Session &session, unsigned n) {
  std::string name = llvm::formatv("run_{0}_", n), printed;
  std::string steps = llvm::formatv(
      "canonicalize: {{max-iterations: {0}}, {{stage: {1}, steps: [cse]}",
      n + 1, name);
  std::string ir = llvm::formatv("func.func private @{0}a(){1}\n"
                                 "func.func private @{0}b()\n",
                                 name, squares);
  if (n % 5 == 1)
    steps += ", " + name;
  else if (n % 5 == 2)
    ir += name;
  else if (n % 5 == 3)
    ir += "func.func @g() { func.call @" + name + "() : () -> ()\n return }";
  else if (n % 5 == 4)
    steps += ", require: {none: arith}"; // Quoted with its line of the recipe.

  llvm::raw_string_ostream os(printed);
  Invocation invocation(session, os);
  std::optional<Plan> plan = invocation.plan("pipeline: [" + steps + "]");
  Program *program = plan ? invocation.parse(ir, name + ".mlir") : nullptr;
  bool ran =
      program && invocation.checkAndRun(*plan, *program) == ExitStatus::Done;

  if (ran != (n % 5 == 0) || (ran && countOps(*program, "arith.muli") != 1))
    return name + " has the wrong result: " + printed;
  if (invocation.diagnostics.all().size() != (ran ? 0 : 1) ||
      StringRef(printed).count("run_") != StringRef(printed).count(name) ||
      (!ran && !StringRef(printed).contains(name)))
    return name + " has the wrong diagnostics: " + printed;
  return "";
}

TEST_CASE("a session runs 1,000 recipes on two threads, and keeps nothing") {
  Session session(allDialects(), {.threads = 2});
  auto runMany = [&](unsigned begin, unsigned end) {
    std::array<std::string, 2> problems;
    auto runShare = [&](unsigned share) {
      for (unsigned n = begin + share; n < end; n += 2)
        problems[share] += runNumbered(session, n);
    };
    std::thread other(runShare, 1);
    runShare(0);
    other.join();
    INFO(problems[0] + problems[1]);
    CHECK((problems[0] + problems[1]).empty());
    struct mallinfo2 heap = mallinfo2();
    return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
  };

  // The first runs fill the registry's caches and start the threads.
  int64_t warm = runMany(0, 200), later = runMany(200, 1000);
  // What malloc caches for each thread counts as used, and comes and goes.
  CHECK(later - warm < int64_t{64} * 1024);
}

TEST_CASE("invocations report the same mistake, and read a file, each anew") {
  Session session(allDialects(), {.threads = 1});
  std::string path = PIPELINE_RUN_TESTS "/Inputs/corpus/scalars.mlir";
  for (bool reads : {true, false}) {
    Invocation invocation(session, llvm::nulls());
    CHECK(!invocation.plan("pipeline: [cs]"));
    CHECK(invocation.diagnostics.all().size() == 1);
    if (reads)
      CHECK(invocation.load(path));
    CHECK(invocation.files.filesRead().vec() ==
          std::vector<std::string>(reads, path));
  }
}

TEST_CASE("a clone changes alone, and outlives its original") {
  auto first = std::make_unique<Engine>();
  Engine second;
  Program *original = first->parse(squares);
  Program *clone = second.clone(*original);
  REQUIRE(clone);
  REQUIRE(second.run(*second.plan("pipeline: [cse]"), *clone) ==
          ExitStatus::Done);
  CHECK(countOps(*clone, "arith.muli") == 1);
  CHECK(countOps(*original, "arith.muli") == 2);

  first.reset();
  mlir::emitError(clone->module().getOps().begin()->getLoc()) << "here";
  CHECK(StringRef(second.printed)
            .starts_with("input.mlir:2:1: error: here\nfunc.func @f(%x"));
}

namespace {
/// Carries out `symbol-dce` in its own way, and leaves the rest to the next.
struct Emptier : StepExecutor {
  std::vector<std::string> seen;

  StepOutcome execute(const Step &step, Program &program, Next next) override {
    seen.push_back(step.name);
    if (step.name != "symbol-dce")
      return next();
    seen.push_back(std::to_string(countOps(program, "arith.muli")));
    program.adopt(mlir::ModuleOp::create(program.module().getLoc()));
    return {};
  }
};
} // namespace

TEST_CASE("an executor takes over some steps, and conditions see its result") {
  Engine engine;
  Emptier emptier;
  std::optional<Plan> plan =
      engine.plan("pipeline: [cse, require: {some: arith}, symbol-dce, "
                  "{pass: sccp, when: {has: arith}}, canonicalize]");
  Program *program = engine.parse(squares);
  CHECK(engine.run(*plan, *program, {.executors = {&emptier}}) ==
        ExitStatus::Done);
  CHECK(emptier.seen ==
        std::vector<std::string>{"cse", "symbol-dce", "1", "canonicalize"});
  CHECK(program->opCount() == 1);
}
