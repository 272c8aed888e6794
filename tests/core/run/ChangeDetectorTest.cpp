#include "tests/support/Catch.h"
#include "tests/support/Engine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

using namespace pipeline_run;
using mlir::func::FuncOp;

namespace {
/// Breaks @g in place, without creating or erasing an op.
struct BreakPass : mlir::PassWrapper<BreakPass, mlir::OperationPass<FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(BreakPass)

  StringRef getArgument() const override { return "break-g"; }
  void runOnOperation() override {
    if (getOperation().getName() == "g")
      damage(getOperation());
  }

  static inline std::function<void(FuncOp)> damage;
};
} // namespace

/// What is reported when a pass does `damage`.
static std::string errorsAfter(std::function<void(FuncOp)> damage) {
  static mlir::PassRegistration<BreakPass> registration;
  BreakPass::damage = std::move(damage);
  Engine engine;
  Program *program = engine.parse(R"(
    func.func @f(%x: i32) -> i32 {
      %y = call @g(%x) : (i32) -> i32
      return %y : i32
    }
    func.func @g(%x: i32) -> i32 {
      %y = call @f(%x) : (i32) -> i32
      %z = arith.addi %y, %y : i32
      return %y : i32
    })");
  // The steps before it change nothing, and leave hashes of a function and of
  // the module.
  engine.run(
      *engine.plan("pipeline: [affine-loop-normalize, symbol-dce, break-g]"),
      *program);
  return engine.printed;
}

TEST_CASE("whatever a pass changes is verified") {
  auto sumIn = [](FuncOp g) { return g.front().front().getNextNode(); };
  auto reports = [](StringRef text, std::function<void(FuncOp)> damage) {
    return StringRef(errorsAfter(std::move(damage))).contains(text);
  };
  CHECK(errorsAfter([](FuncOp) {}).empty());
  CHECK(reports("does not dominate",
                [&](FuncOp g) { sumIn(g)->moveBefore(&g.front().front()); }));
  CHECK(reports("does not dominate", [&](FuncOp g) {
    sumIn(g)->setOperand(0, sumIn(g)->getResult(0));
  }));
  CHECK(reports("same type", [&](FuncOp g) {
    sumIn(g)->getResult(0).setType(mlir::IndexType::get(g.getContext()));
  }));

  // Only the module's verifier sees these.
  CHECK(reports("'h' does not reference", [](FuncOp g) {
    llvm::cast<mlir::func::CallOp>(g.front().front()).setCallee("h");
  }));
  CHECK(reports("redefinition", [](FuncOp g) { g.setName("f"); }));
  CHECK(reports("incorrect number of operands", [](FuncOp g) {
    (void)g.insertArgument(1, g.getArgumentTypes()[0], {}, g.getLoc());
  }));
}
