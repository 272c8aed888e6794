// The IR on which upstream's folds and canonicalizations go wrong.
//
// A hazard is described by the IR that sets it off, never by the name of the
// faulty pattern: that name depends on the compiler that built MLIR, and a fold
// has none. Each description is somewhat wider than the known fault, since a
// missed simplification costs little.

#include "passes/simplify/Hazards.h"

#include "passes/simplify/Slices.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run {

template <typename... Ops>
static bool isResultOf(Value value) {
  return isa_and_present<Ops...>(value.getDefiningOp());
}

template <typename... Ops>
static bool anyIsResultOf(ValueRange values) {
  return llvm::any_of(values, isResultOf<Ops...>);
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

static unsigned getElementWidth(Value value) {
  Type type = getElementTypeOrSelf(value);
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

/// A cast and its inverse are removed even if the first one drops bits.
static bool undoesNarrowingCast(Operation *cast) {
  Value narrowed = cast->getOperand(0);
  return isResultOf<arith::IndexCastOp, arith::IndexCastUIOp>(narrowed) &&
         getElementWidth(narrowed) <
             getElementWidth(narrowed.getDefiningOp()->getOperand(0));
}

/// When two ops merge, the result keeps a promise of no overflow that held only
/// for the original operands, and so may be poison.
static bool
mayMisplaceOverflowFlags(arith::ArithIntegerOverflowFlagsInterface op) {
  return (op.hasNoSignedWrap() || op.hasNoUnsignedWrap()) &&
         anyIsResultOf<arith::AddIOp, arith::SubIOp, arith::MulIOp,
                       arith::TruncIOp>(op->getOperands());
}

/// Converting an integer straight to the narrow float rounds once, not twice.
/// And a constant stays infinite in a format that has no infinity.
static bool mayRoundWrongly(arith::TruncFOp op) {
  return isResultOf<arith::SIToFPOp, arith::UIToFPOp>(op.getIn()) ||
         getElementWidth(op) <= 8;
}

/// The fold negates the dividend, which overflows for the least integer.
static bool dividesMinimum(Operation *division) {
  APInt dividend;
  return matchPattern(division->getOperand(0), m_ConstantInt(&dividend)) &&
         dividend.isMinSignedValue();
}

/// `x - x` and the like become a constant, which cannot have a dynamic shape.
static bool isElementwiseOnDynamicShape(Operation *op) {
  return op->hasTrait<OpTrait::Elementwise>() &&
         !isa<arith::SelectOp, CastOpInterface>(op) &&
         llvm::any_of(op->getResultTypes(), [](Type type) {
           auto tensor = dyn_cast<TensorType>(type);
           return tensor && !tensor.hasStaticShape();
         });
}

/// The folds of these ops are identities of exact arithmetic: x + 0 = x, which
/// fails for -0; x * 0 = 0, for NaN; - -x = x, where negation saturates; and
/// that quantizing can be undone. They go by name to spare two large headers.
static bool foldsAsIfExact(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "tosa.add" || name == "tosa.sub" || name == "tosa.mul")
    return isa<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  if (name == "tosa.negate")
    return !isa<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  return name == "quant.dcast" || name == "quant.qcast";
}

//===----------------------------------------------------------------------===//
// Affine maps
//===----------------------------------------------------------------------===//

static bool hasDivision(Operation *op) {
  bool found = false;
  auto inspect = [&](ArrayRef<AffineExpr> expressions) {
    for (AffineExpr expression : expressions)
      expression.walk([&](AffineExpr part) {
        found |= isa<AffineBinaryOpExpr>(part) &&
                 part.getKind() != AffineExprKind::Add &&
                 part.getKind() != AffineExprKind::Mul;
      });
  };
  op->getAttrDictionary().walk(
      [&](AffineMapAttr map) { inspect(map.getValue().getResults()); },
      [&](IntegerSetAttr set) { inspect(set.getValue().getConstraints()); });
  return found;
}

/// Building an affine expression simplifies it, and mistakes some sums for a
/// remainder: `n + (n floordiv t * t - 1)` becomes `n mod t`. So no map with a
/// division may be composed or have an operand substituted, unless all that is
/// left of it is a constant.
static bool mayRebuildDivision(Operation *op) {
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          op) &&
      llvm::all_of(op->getOperands(), [](Value operand) {
        return matchPattern(operand, m_Constant());
      }))
    return false;
  llvm::SmallSetVector<Operation *, 8> composed;
  composed.insert(op);
  for (size_t i = 0; i < composed.size(); ++i) {
    if (hasDivision(composed[i]))
      return true;
    for (Value operand : composed[i]->getOperands())
      if (isResultOf<affine::AffineApplyOp, affine::AffineMinOp>(operand))
        composed.insert(operand.getDefiningOp());
  }
  return false;
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// The trip count is computed in the counter's own type, as a signed number.
static bool tripCountMayOverflow(scf::ForOp loop) {
  APInt lower, upper;
  if (!matchPattern(loop.getLowerBound(), m_ConstantInt(&lower)) ||
      !matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)))
    return false;
  bool overflows = false;
  (void)upper.ssub_ov(lower, overflows);
  return overflows ||
         (loop.getUnsignedCmp() && (lower.isNegative() || upper.isNegative()));
}

/// Moving an `scf.if` into the loop's body updates only one of the places in
/// which the condition forwards its result.
static bool forwardsResultOfIf(scf::WhileOp loop) {
  return anyIsResultOf<scf::IfOp>(loop.getConditionOp().getArgs());
}

//===----------------------------------------------------------------------===//
// Tensors, buffers and vectors
//===----------------------------------------------------------------------===//

/// Which dimensions a slice drops is guessed anew whenever its type is rebuilt.
/// A dynamic size counts too, because it may turn out to be 1.
static bool mayDropOtherDimensions(OffsetSizeAndStrideOpInterface slice) {
  ShapedType type = getSliceType(slice);
  return isAmbiguousSlice(slice) ||
         (type.getRank() < std::ssize(slice.getStaticSizes()) &&
          !type.hasStaticShape());
}

static bool readsSizeOfAmbiguousSlice(Operation *dim) {
  Value source = dim->getOperand(0);
  return isResultOf<tensor::ExtractSliceOp, memref::SubViewOp>(source) &&
         isAmbiguousSlice(
             source.getDefiningOp<OffsetSizeAndStrideOpInterface>());
}

/// Two reshapes are merged by comparing their types, in which one dynamic size
/// looks like any other.
static bool reshapesDynamicReshape(Operation *reshape) {
  Value source = reshape->getOperand(0);
  return isResultOf<tensor::ExpandShapeOp, tensor::CollapseShapeOp,
                    memref::ExpandShapeOp, memref::CollapseShapeOp>(source) &&
         !cast<ShapedType>(source.getType()).hasStaticShape();
}

/// An op that only copies its input is replaced with that input, even if it
/// writes just a part of its result, such as the diagonal.
static bool writesPartOfResult(linalg::LinalgOp op) {
  return llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
    return !op.getMatchingIndexingMap(&init).isProjectedPermutation();
  });
}

/// The two become one broadcast if the types allow, even if that repeats the
/// source along other dimensions.
static bool reshapesBroadcastVector(vector::ShapeCastOp op) {
  auto broadcast = op.getSource().getDefiningOp<vector::BroadcastOp>();
  return broadcast && isa<VectorType>(broadcast.getSourceType());
}

static bool isMasked(Operation *op) {
  auto transfer = dyn_cast_if_present<VectorTransferOpInterface>(op);
  return isa_and_present<vector::MaskOp>(op) ||
         (transfer && transfer.getMask());
}

/// Forwarding between a read and a write of one tensor overlooks their masks.
static bool meetsMaskOnTensor(VectorTransferOpInterface transfer) {
  return isa<TensorType>(transfer.getShapedType()) &&
         (isMasked(transfer) ||
          llvm::any_of(transfer->getOperands(), [](Value operand) {
            return isMasked(operand.getDefiningOp());
          }));
}

bool isInNamedLinalgOp(Operation *op) {
  Operation *parent = op->getParentOp();
  return isa_and_present<linalg::LinalgOp>(parent) &&
         !isa<linalg::GenericOp, linalg::MapOp, linalg::ReduceOp>(parent);
}

bool isHazardous(Operation *op) {
  // Patterns overlook the mask around an op, or apply it wrongly.
  if (isElementwiseOnDynamicShape(op) ||
      isa_and_present<vector::MaskOp>(op->getParentOp()))
    return true;
  if (isa_and_present<affine::AffineDialect>(op->getDialect()))
    return mayRebuildDivision(op);
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<arith::IndexCastOp, arith::IndexCastUIOp>(undoesNarrowingCast)
      .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::TruncIOp>(
          mayMisplaceOverflowFlags)
      .Case(mayRoundWrongly)
      // Their folds are identities of exact arithmetic, such as a + b - b = a.
      .Case<complex::AddOp, complex::SubOp, complex::MulOp, complex::DivOp,
            complex::ExpOp, complex::LogOp>([](Operation *) { return true; })
      // a - b > 0 becomes a > b, although the difference may wrap.
      .Case([](index::CmpOp compare) {
        return anyIsResultOf<index::SubOp>(compare->getOperands());
      })
      .Case<index::CeilDivSOp, index::FloorDivSOp>(dividesMinimum)
      // A loop takes on the static shape of its init, although it may resize
      // the tensor; an scf.forall also mixes up its results in doing so.
      .Case([](scf::ForOp loop) {
        return tripCountMayOverflow(loop) ||
               anyIsResultOf<tensor::CastOp>(loop.getInitArgs());
      })
      .Case([](scf::ForallOp loop) {
        return anyIsResultOf<tensor::CastOp>(loop.getOutputs());
      })
      .Case(forwardsResultOfIf)
      .Case<tensor::ExtractSliceOp, tensor::InsertSliceOp,
            tensor::ParallelInsertSliceOp, memref::SubViewOp>(
          mayDropOtherDimensions)
      .Case<tensor::DimOp, memref::DimOp>(readsSizeOfAmbiguousSlice)
      .Case<tensor::ExpandShapeOp, tensor::CollapseShapeOp,
            memref::ExpandShapeOp, memref::CollapseShapeOp>(
          reshapesDynamicReshape)
      // A slice of the result is folded in, even along an untiled dimension.
      .Case([](linalg::UnPackOp unpack) {
        return llvm::any_of(unpack->getUsers(),
                            llvm::IsaPred<tensor::ExtractSliceOp>);
      })
      // A copy of a fill becomes a fill, without the conversion.
      .Case([](linalg::CopyOp copy) {
        return getElementTypeOrSelf(copy->getOperand(0)) !=
               getElementTypeOrSelf(copy->getOperand(1));
      })
      .Case(writesPartOfResult)
      // A tensor and the buffer that it came from, or went to, are taken to be
      // alike, whatever has been stored since.
      .Case([](bufferization::ToBufferOp conversion) {
        return isResultOf<bufferization::ToTensorOp>(conversion.getTensor());
      })
      .Case([](memref::LoadOp load) {
        return isResultOf<bufferization::ToBufferOp>(load.getMemref());
      })
      .Case(meetsMaskOnTensor)
      .Case(reshapesBroadcastVector)
      // Without results, the fold of a full mask claims a change for ever.
      .Case([](vector::MaskOp mask) { return mask.getNumResults() == 0; })
      // Over unit dimensions, a lane that is masked off replaces the total.
      .Case([](vector::MultiDimReductionOp op) { return op.isMasked(); })
      .Default(foldsAsIfExact);
}

} // namespace pipeline_run
