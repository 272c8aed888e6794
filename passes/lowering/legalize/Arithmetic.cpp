#include "passes/lowering/legalize/Rules.h"
#include "passes/simplify/Conversion.h"

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace pipeline_run::legalize {

/// Upstream passes the rounding mode to LLVM, for which it only states what
/// mode the processor is in. So round to nearest, and then correct the result
/// by one step. Floats of one sign are ordered as their bits are:
///
///   %y = arith.truncf %x toward_zero
///   =>
///   %near = arith.truncf %x
///   %y = bitcast (bitcast %near - (|%near| > |%x|))
LogicalResult rewrite(arith::TruncFOp op, RewriterBase &rewriter) {
  using arith::CmpFPredicate, arith::RoundingMode;
  RoundingMode mode =
      op.getRoundingmode().value_or(RoundingMode::to_nearest_even);
  op.removeRoundingmodeAttr();
  if (mode == RoundingMode::to_nearest_even)
    return success();
  Type narrow = getElementTypeOrSelf(op.getType());
  if (!isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(narrow))
    return emitError(op.getLoc())
           << "cannot lower 'arith.truncf' to " << narrow
           << " with the rounding mode '" << stringifyRoundingMode(mode) << "'";

  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value x = op.getIn(), magnitude = math::AbsFOp::create(b, x);
  Type bitsType = withElements(
      op.getType(), b.getIntegerType(narrow.getIntOrFloatBitWidth()));
  auto getMagnitude = [&](Value bits) -> Value {
    Value number = arith::BitcastOp::create(b, op.getType(), bits);
    return math::AbsFOp::create(b,
                                arith::ExtFOp::create(b, x.getType(), number));
  };
  auto compare = [&](CmpFPredicate predicate, Value lhs, Value rhs) -> Value {
    return arith::CmpFOp::create(b, predicate, lhs, rhs);
  };
  auto oneIf = [&](Value condition) -> Value {
    return arith::ExtUIOp::create(b, bitsType, condition);
  };
  Value nearest =
      arith::BitcastOp::create(b, bitsType, b.clone(*op)->getResult(0));
  Value rounded = getMagnitude(nearest);
  Value inward = arith::SubIOp::create(
      b, nearest, oneIf(compare(CmpFPredicate::OGT, rounded, magnitude)));
  Value outward = arith::AddIOp::create(
      b, nearest, oneIf(compare(CmpFPredicate::OLT, rounded, magnitude)));

  Value bits = inward;
  if (mode == RoundingMode::to_nearest_away) {
    // Both distances are exact, since the three numbers are so close.
    Value below = arith::SubFOp::create(b, magnitude, getMagnitude(inward));
    Value above = arith::SubFOp::create(b, getMagnitude(outward), magnitude);
    bits = arith::SelectOp::create(b, compare(CmpFPredicate::OEQ, below, above),
                                   outward, nearest);
  } else if (mode != RoundingMode::toward_zero) {
    Value goesOutward = compare(
        mode == RoundingMode::upward ? CmpFPredicate::OEQ : CmpFPredicate::ONE,
        x, magnitude);
    bits = arith::SelectOp::create(b, goesOutward, outward, inward);
  }
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, op.getType(), bits);
  return success();
}

/// `value` as an i64, if it is an index.
static Value toInteger(OpBuilder &builder, Location loc, Value value) {
  if (!getElementTypeOrSelf(value).isIndex())
    return value;
  return arith::IndexCastOp::create(
      builder, loc, withElements(value.getType(), builder.getI64Type()), value);
}

// Upstream has functions that raise to a power only for types of a fixed width.

LogicalResult rewrite(math::IPowIOp op, RewriterBase &rewriter) {
  Location loc = op.getLoc();
  if (!getElementTypeOrSelf(op.getType()).isIndex())
    return success();
  Value base = toInteger(rewriter, loc, op.getLhs());
  Value power = math::IPowIOp::create(rewriter, loc, base,
                                      toInteger(rewriter, loc, op.getRhs()));
  rewriter.replaceOpWithNewOp<arith::IndexCastOp>(op, op.getType(), power);
  return success();
}

LogicalResult rewrite(math::FPowIOp op, RewriterBase &rewriter) {
  op.getRhsMutable().set(toInteger(rewriter, op.getLoc(), op.getRhs()));
  return success();
}

/// Upstream calls libm only for floats of up to 64 bits.
static LogicalResult callForWideFloat(Operation *op,
                                      PatternRewriter &rewriter) {
  Type type = op->getResult(0).getType();
  if (!type.isF80() && !type.isF128())
    return failure();
  std::string name =
      op->getName().stripDialect().str() + (type.isF80() ? "l" : "f128");
  Operation *module = SymbolTable::getNearestSymbolTable(op);
  if (!SymbolTable::lookupSymbolIn(module, name)) {
    auto builder = OpBuilder::atBlockBegin(&module->getRegion(0).front());
    func::FuncOp::create(builder, op->getLoc(), name,
                         builder.getFunctionType(type, type))
        .setPrivate();
  }
  rewriter.replaceOpWithNewOp<func::CallOp>(op, name, type, op->getOperands());
  return success();
}

/// Upstream computes log(1 + x) and exp(x) - 1, which lose a small `x`.
LogicalResult callLibmNearZero(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  populateMathToLibmConversionPatterns(patterns);
  patterns.add(+[](math::Log1pOp op, PatternRewriter &rewriter) {
    return callForWideFloat(op, rewriter);
  });
  patterns.add(+[](math::ExpM1Op op, PatternRewriter &rewriter) {
    return callForWideFloat(op, rewriter);
  });
  return convertWithoutFolding(root, std::move(patterns),
                               llvm::IsaPred<math::Log1pOp, math::ExpM1Op>);
}

} // namespace pipeline_run::legalize
