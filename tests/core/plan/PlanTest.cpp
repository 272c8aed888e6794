#include "core/plan/PlanWalker.h"
#include "core/plan/Printing.h"
#include "tests/support/Catch.h"
#include "tests/support/Engine.h"

using namespace pipeline_run;

TEST_CASE("a plan numbers the steps that are switched on, under their scopes") {
  Engine engine;
  std::optional<Plan> plan = engine.plan(R"(
params: {on: false, rounds: 3}
pipeline:
  - {pass: sccp, when: $on}
  - cse
  - stage: s
    steps:
      - func.func(canonicalize{max-iterations=$rounds})
      - {fixpoint: [cse], max: $rounds}
  - symbol-dce)");
  REQUIRE(plan);
  REQUIRE(plan->steps.size() == 4);
  const Step &nested = plan->steps[1];
  CHECK(nested.label() == "step 2 (canonicalize)");
  CHECK(nested.optionsText == "max-iterations=3");
  CHECK(nested.namesOf(Scope::Kind::Anchor) ==
        std::vector<std::string>{"func.func"});
  CHECK(plan->steps[2].scopes.back()->maxRounds == 3);

  auto stage = selectSteps(*plan, "s", "s", engine.diagnostics);
  CHECK((stage && stage->size() == 2 && stage->data() == &nested));
  CHECK(!selectSteps(*plan, "4", "s", engine.diagnostics));
}

TEST_CASE("a plan printed as YAML plans to the same steps") {
  Engine engine;
  std::optional<Plan> plan =
      engine.plan("pipeline: [print-ir: {label: 'a $$b, \"c\"'}, "
                  "'func.func(affine-loop-tile{tile-sizes=4,8})']");
  REQUIRE(plan);
  std::optional<Plan> again = engine.plan(toYaml(plan->steps));
  REQUIRE((again && again->steps.size() == 2));
  CHECK(again->steps[0].options.at(0).values.at(0) == "a $b, \"c\"");
  CHECK(again->steps[1].summary() == "affine-loop-tile{tile-sizes=4,8}");
  CHECK(again->steps[1].scopes.at(0)->name == "func.func");
}

namespace {
/// Walks over IR that holds `arith`, may hold `scf`, holds no `gpu.module`,
/// and changes for a given number of rounds.
struct Tracer : PlanWalker {
  std::string trace;
  unsigned changes = 0;

  LogicalResult visitStep(const Step &step) override {
    trace += step.name + " ";
    return failure(step.name == "inline");
  }
  std::optional<bool> holds(ArrayRef<OpPattern> patterns) override {
    if (covers(patterns, {"scf.if"}))
      return std::nullopt;
    return covers(patterns, {"arith.addi"});
  }
  LogicalResult visitUndecided(const Scope &, Body body) override {
    trace += "maybe ";
    return body();
  }
  bool enterAnchor(ArrayRef<const Scope *> anchors, const Step &) override {
    return anchors.back()->name != "gpu.module";
  }
  LogicalResult visitFixpoint(const Scope &fixpoint, Body body) override {
    FailureOr<bool> settled = repeat(fixpoint.maxRounds, body);
    trace += settled.value_or(true) ? "" : "unsettled ";
    return settled;
  }
  FailureOr<bool> runRound(Progress, Body body) override {
    if (failed(body()))
      return failure();
    return std::exchange(changes, changes - (changes > 0)) > 0;
  }
  bool reaches(const Requirement &) override { return true; }
};
} // namespace

TEST_CASE("the walk follows conditions, anchors and fixpoints") {
  Engine engine;
  auto trace = [&](const std::string &steps, unsigned changes = 0) {
    std::optional<Plan> plan = engine.plan("pipeline: [" + steps + "]");
    REQUIRE(plan);
    Tracer tracer;
    tracer.changes = changes;
    bool failedEarly = failed(tracer.walk(plan->steps));
    return tracer.trace + (failedEarly ? "!" : ".");
  };
  CHECK(trace("{cse: , when: {has: arith}}, {sccp: , when: {has: cf}}") ==
        "cse .");
  CHECK(trace("{cse: , unless: {has: arith}}, {sccp: , unless: {has: cf}}") ==
        "sccp .");
  CHECK(trace("{cse: , unless: {has: scf}}") == "maybe cse .");
  CHECK(trace("gpu.module(cse), func.func(sccp)") == "sccp .");
  CHECK(trace("fixpoint: [cse, sccp]", 1) == "cse sccp cse sccp .");
  CHECK(trace("{fixpoint: [cse], max: 2}", 5) == "cse cse unsettled .");
  CHECK(trace("fixpoint: [inline, cse], sccp", 5) == "inline !");
}
