// A dialect with one op, and the pass that lowers it. Only the rules for
// batching and derivatives are particular to pipeline-run.

#include "Poly.h"

#include "passes/batch/BatchableOpInterface.h"
#include "passes/differentiate/DifferentiableOpInterface.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace pipeline_run::batch;
using namespace pipeline_run::differentiate;

namespace poly {

/// The third power of a float.
struct CubeOp
    : Op<CubeOp, OpTrait::OneOperand, OpTrait::OneResult,
         OpTrait::SameOperandsAndResultType, OpTrait::OperandsAreFloatLike,
         MemoryEffectOpInterface::Trait> {
  using Op::Op;
  static StringRef getOperationName() { return "poly.cube"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
};

/// The op takes tensors too, so it is its own batched form.
struct CubeBatching
    : BatchableOpInterface::ExternalModel<CubeBatching, CubeOp> {
  LogicalResult batch(Operation *op, Batcher &batcher) const {
    Value lanes = batcher.lookup(op->getOperand(0));
    Operation *batched = batcher.getBuilder().create(
        op->getLoc(), op->getName().getIdentifier(), lanes, lanes.getType());
    batcher.map(op->getResults(), batched->getResults());
    return success();
  }
};

struct CubeDerivative
    : DifferentiableOpInterface::ExternalModel<CubeDerivative, CubeOp> {
  /// `3 x² d`.
  static Value scale(ImplicitLocOpBuilder &builder, Value x, Value d) {
    Value square = arith::MulFOp::create(builder, x, x);
    Value once = arith::MulFOp::create(builder, square, d);
    Value twice = arith::AddFOp::create(builder, once, once);
    return arith::AddFOp::create(builder, twice, once);
  }

  LogicalResult differentiateForward(Operation *op, Tangents &tangents) const {
    Value x = op->getOperand(0);
    tangents.set(op->getResult(0),
                 scale(tangents.getBuilder(), x, tangents.get(x)));
    return success();
  }

  LogicalResult differentiateReverse(Operation *op, Cotangents &sums) const {
    Value x = op->getOperand(0);
    sums.add(x, scale(sums.getBuilder(), x, sums.get(op->getResult(0))));
    return success();
  }
};

struct PolyDialect : Dialect {
  explicit PolyDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<PolyDialect>()) {
    addOperations<CubeOp>();
    CubeOp::attachInterface<CubeBatching, CubeDerivative>(*context);
  }
  static StringRef getDialectNamespace() { return "poly"; }
};

struct LowerPoly : PassWrapper<LowerPoly, OperationPass<func::FuncOp>> {
  LowerPoly() = default;
  LowerPoly(const LowerPoly &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "lower-poly"; }
  StringRef getDescription() const override {
    return "Expand powers into products";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }

  void runOnOperation() override {
    auto flags =
        fuse ? arith::FastMathFlags::contract : arith::FastMathFlags::none;
    getOperation().walk([&](CubeOp op) {
      ImplicitLocOpBuilder builder(op.getLoc(), op);
      Value x = op.getOperand();
      Value square = arith::MulFOp::create(builder, x, x, flags);
      op->replaceAllUsesWith(arith::MulFOp::create(builder, square, x, flags));
      op.erase();
    });
  }

  Option<bool> fuse{*this, "fuse",
                    llvm::cl::desc("Let products fuse with additions")};
};

void registerDialect(DialectRegistry &registry) {
  registry.insert<PolyDialect>();
}

void registerPasses() { PassRegistration<LowerPoly>(); }

} // namespace poly
