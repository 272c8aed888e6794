#include "passes/fusion/Cost.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::fusion {

/// Of an op that runs once for each element, or whose vector form is as slow.
constexpr double costOfCall = 100;
constexpr double costPerByteRead = 1;
/// A store to memory that is not in the cache reads it first.
constexpr double costPerByteWritten = 2;

static double getByteWidth(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getByteWidth(complex.getElementType());
  return type.isIntOrFloat() ? llvm::divideCeil(type.getIntOrFloatBitWidth(), 8)
                             : 8;
}

/// The cost of `op` if its result were 32 bits wide.
static double getRelativeCost(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>())
    return 0;
  return llvm::TypeSwitch<Operation *, double>(op)
      .Case<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
            math::FloorOp, math::FmaOp, math::RoundEvenOp, math::TruncOp,
            linalg::IndexOp>([](auto) { return 1; })
      .Case<arith::DivFOp, math::SqrtOp, math::RsqrtOp, tensor::ExtractOp>(
          [](auto) { return 8; })
      // The rest of `math`, by the length of what `cpu-expand-math` makes of
      // it.
      .Case<math::CoshOp, math::Exp2Op, math::ExpM1Op, math::ExpOp,
            math::Log1pOp, math::LogOp, math::TanhOp>([](auto) { return 20; })
      .Case<math::AcosOp, math::AcoshOp, math::AsinOp, math::AsinhOp,
            math::Atan2Op, math::AtanOp, math::AtanhOp, math::CosOp,
            math::ErfOp, math::SinOp, math::SinhOp, math::TanOp>(
          [](auto) { return 40; })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
            arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp,
            arith::RemFOp, LoopLikeOpInterface>([](auto) { return costOfCall; })
      .Default([](Operation *other) {
        return isa_and_present<math::MathDialect>(other->getDialect())
                   ? costOfCall
                   : 1;
      });
}

double estimateBodyCost(Block &body) {
  double cost = 0;
  body.walk([&](Operation *op) {
    if (op->getNumResults() != 0)
      cost += getRelativeCost(op) * getByteWidth(op->getResultTypes()[0]) / 4;
  });
  return cost;
}

static double countElements(ArrayRef<int64_t> shape) {
  double count = 1;
  for (int64_t size : shape)
    count *= ShapedType::isDynamic(size) ? assumedExtent : size;
  return count;
}

double countBytes(Value value) {
  auto shaped = dyn_cast<ShapedType>(value.getType());
  return shaped && shaped.hasRank() ? countElements(shaped.getShape()) *
                                          getByteWidth(shaped.getElementType())
                                    : 0;
}

double estimateCost(LinalgOp op) {
  double cost = countElements(op.getStaticLoopRanges()) *
                estimateBodyCost(*op.getBlock());
  llvm::SmallDenseSet<std::pair<Value, AffineMap>> seen;
  for (OpOperand *input : op.getDpsInputOperands())
    if (op.payloadUsesValueFromOperand(input) &&
        seen.insert({input->get(), op.getMatchingIndexingMap(input)}).second)
      cost += costPerByteRead * countBytes(input->get());
  for (Value init : op.getDpsInits())
    cost += costPerByteWritten * countBytes(init);
  return cost;
}

double estimateCost(const FusedOp &fused, LinalgOp consumer) {
  double cost = countElements(consumer.getStaticLoopRanges()) *
                estimateBodyCost(fused.getBody());
  for (const Access &input : fused.getInputs())
    cost += costPerByteRead * countBytes(input.value);
  for (const Access &output : fused.getOutputs())
    cost += costPerByteWritten * countBytes(output.value);
  return cost;
}

double estimateRepeats(Operation *op, Operation *outer) {
  double repeats = 1;
  for (Operation *parent = op->getParentOp(); !parent->isAncestor(outer);
       parent = parent->getParentOp())
    if (isa<LoopLikeOpInterface, LinalgOp>(parent))
      repeats *= assumedExtent;
  return repeats;
}

} // namespace pipeline_run::fusion
