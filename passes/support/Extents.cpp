#include "passes/support/Extents.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run {

bool Extent::isExplicit() const {
  return !dim || isa_and_present<tensor::ConcatOp, tensor::PadOp>(
                     getValue().getDefiningOp());
}

SmallVector<Value> getYieldedValues(OpResult result) {
  return llvm::map_to_vector(result.getOwner()->getRegions(), [&](Region &r) {
    return r.front().getTerminator()->getOperand(result.getResultNumber());
  });
}

Extent ExtentTracer::trace(OpFoldResult size) {
  if (std::optional<int64_t> constant = getConstantIntValue(size))
    return {getAsIndexOpFoldResult(size.getContext(), *constant)};
  if (auto dimOp = cast<Value>(size).getDefiningOp<ShapedDimOpInterface>()) {
    Value shaped = dimOp.getShapedValue();
    auto type = cast<ShapedType>(shaped.getType());
    std::optional<int64_t> dim = getConstantIntValue(dimOp.getDimension());
    if (dim && type.hasRank() && *dim >= 0 && *dim < type.getRank())
      return trace(shaped, *dim);
  }
  return {size};
}

Extent ExtentTracer::trace(Value shaped, int64_t dim) {
  auto type = cast<ShapedType>(shaped.getType());
  if (type.hasRank() && !type.isDynamicDim(dim))
    return {getAsIndexOpFoldResult(type.getContext(), type.getDimSize(dim))};
  if (auto entry = known.find({shaped, dim}); entry != known.end())
    return entry->second;

  Extent extent = {shaped, dim};
  if (isa<OpResult>(shaped) && isa<RankedTensorType>(type))
    extent = traceResult(cast<OpResult>(shaped), dim).value_or(extent);
  return known[{shaped, dim}] = extent;
}

std::optional<Extent> ExtentTracer::traceCommon(ValueRange values,
                                                int64_t dim) {
  Extent first = trace(values.front(), dim);
  if (llvm::all_of(values, [&](Value v) { return trace(v, dim) == first; }))
    return first;
  return std::nullopt;
}

/// A loop keeps a size if each trip passes it on, or sets it as it began.
std::optional<Extent> ExtentTracer::traceFor(scf::ForOp loop, unsigned index,
                                             int64_t dim) {
  Extent initial = trace(loop.getInitArgs()[index], dim);
  Extent next = trace(loop.getYieldedValues()[index], dim);
  if (next == initial || next == Extent{loop.getRegionIterArg(index), dim})
    return initial;
  return std::nullopt;
}

/// As for `scf.for`, but a trip leads through both regions.
std::optional<Extent> ExtentTracer::traceWhile(scf::WhileOp loop,
                                               unsigned index, int64_t dim) {
  auto asArgumentOf = [](Block *block, Extent extent) {
    auto argument = dyn_cast_if_present<BlockArgument>(extent.getValue());
    return argument && extent.dim && argument.getOwner() == block
               ? argument
               : BlockArgument();
  };
  OperandRange forwarded = loop.getConditionOp().getArgs();
  Extent extent = trace(forwarded[index], dim);
  BlockArgument state = asArgumentOf(loop.getBeforeBody(), extent);
  if (!state) {
    Value root = extent.getValue();
    if (root && loop->isAncestor(root.getParentBlock()->getParentOp()))
      return std::nullopt;
    return extent;
  }

  unsigned position = state.getArgNumber();
  Extent initial = trace(loop.getInits()[position], *extent.dim);
  Extent next = trace(loop.getYieldOp().getOperand(position), *extent.dim);
  if (BlockArgument argument = asArgumentOf(loop.getAfterBody(), next))
    next = trace(forwarded[argument.getArgNumber()], *next.dim);
  if (next == initial || next == extent)
    return initial;
  return std::nullopt;
}

std::optional<Extent> ExtentTracer::traceResult(OpResult result, int64_t dim) {
  using Result = std::optional<Extent>;
  unsigned index = result.getResultNumber();
  unsigned dynamicIndex =
      cast<RankedTensorType>(result.getType()).getDynamicDimIndex(dim);
  return TypeSwitch<Operation *, Result>(result.getOwner())
      .Case([&](DestinationStyleOpInterface op) {
        return trace(op.getTiedOpOperand(result)->get(), dim);
      })
      .Case<tensor::EmptyOp, tensor::SplatOp>(
          [&](auto op) { return trace(op.getDynamicSizes()[dynamicIndex]); })
      .Case([&](tensor::GenerateOp op) {
        return trace(op.getDynamicExtents()[dynamicIndex]);
      })
      .Case([&](tensor::ExtractSliceOp op) {
        return trace(op.getSizes()[dynamicIndex]);
      })
      .Case([&](tensor::CastOp op) { return trace(op.getSource(), dim); })
      .Case([&](arith::SelectOp op) {
        return traceCommon({op.getTrueValue(), op.getFalseValue()}, dim);
      })
      .Case<scf::IfOp, scf::IndexSwitchOp>(
          [&](auto) { return traceCommon(getYieldedValues(result), dim); })
      .Case([&](scf::ForOp op) { return traceFor(op, index, dim); })
      .Case([&](scf::WhileOp op) { return traceWhile(op, index, dim); })
      .Default([&](Operation *op) -> Result {
        if (op->hasTrait<OpTrait::Elementwise>())
          for (Value operand : op->getOperands())
            if (isa<RankedTensorType>(operand.getType()))
              return trace(operand, dim);
        return std::nullopt;
      });
}

} // namespace pipeline_run
