#include "core/report/Report.h"
#include "core/report/Depfile.h"
#include "tests/support/Catch.h"
#include "tests/support/Engine.h"

#include "llvm/Support/JSON.h"

using namespace pipeline_run;

TEST_CASE("a report sums a step's rounds, and has a record of a skipped one") {
  Engine engine;
  std::optional<Plan> plan =
      engine.plan("pipeline: [{stage: s, steps: [fixpoint: [cse]]}, "
                  "{sccp: , when: {has: scf}}]");
  Program *program = engine.parse(R"(
    func.func @f(%x: i32) -> (i32, i32) {
      %a = arith.muli %x, %x : i32
      %b = arith.muli %x, %x : i32
      return %a, %b : i32, i32
    })");
  Report report;
  Recorder recorder(plan->steps, report, /*keepsHistory=*/true);
  recorder.start(*program);
  REQUIRE(engine.run(*plan, *program, {.observers = {&recorder}}) ==
          ExitStatus::Done);
  recorder.finish();

  REQUIRE(report.steps.size() == 2);
  const StepRecord &repeated = report.steps[0], &skipped = report.steps[1];
  CHECK((repeated.changed && repeated.executions.size() == 2));
  CHECK((repeated.opsBefore == 5 && repeated.opsAfter == 4));
  CHECK((skipped.runs == 0 && skipped.opsBefore == 4 && !skipped.changed));
  CHECK(stageSpans(report).size() == 1);
  CHECK(report.history.snapshots.size() == 3);

  std::string text;
  llvm::raw_string_ostream os(text);
  writeJsonReport(report, os);
  llvm::json::Value json = cantFail(llvm::json::parse(text));
  llvm::json::Object &first =
      *json.getAsObject()->getArray("steps")->front().getAsObject();
  CHECK(first.getString("stage").value_or("").str() == "s");
  CHECK(first.getInteger("ops_after").value_or(0) == 4);
}

TEST_CASE("a diff passes over renamed values, and counts what it cuts") {
  Diff diff = diffIR("%0 = a.gone\n%1 = a.kept\nreturn %1\n",
                     "%0 = a.kept\nreturn %0\n", 100);
  CHECK((diff.removed == 1 && diff.added == 0));

  std::string many;
  for (int i = 0; i < 500; ++i)
    many += "a.op" + std::to_string(i) + "\n";
  diff = diffIR("start\n", "start\n" + many, 20);
  CHECK(diff.added == 500);
  CHECK(diff.lines.size() < 40);
}

TEST_CASE("a depfile never starts a list with what Make takes for a variable") {
  Diagnostics diagnostics(llvm::nulls());
  auto format = [&](const std::vector<std::string> &files) {
    return formatDepfile("out", files, diagnostics).value_or("refused");
  };
  CHECK(format({"a b", "c$"}) == "out: a\\ b c$$\na\\ b:\nc$$:\n");
  CHECK(format({"n=4", "a"}) == "out: $^ n=4 a\na:\n");
  CHECK(format({"a;b"}) == "refused");
}
