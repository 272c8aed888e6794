#include "core/ir/Features.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/VectorInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/SCCIterator.h"

using namespace pipeline_run;
using mlir::Operation;
using FeatureSink = function_ref<void(StringRef)>;

std::vector<std::string> pipeline_run::featureNames() {
  return {"affine.<nested-control-flow>",
          "async.<type>",
          "builtin.<convertible-type>",
          "cf.<loop>",
          "func.<borrowed-result>",
          "func.<convertible-type>",
          "gpu.<target>",
          "linalg.<computed-index>",
          "linalg.<named-on-sparse>",
          "linalg.<reduction>",
          "math.<of-vector>",
          "memref.<computed-layout>",
          "memref.<escaping>",
          "memref.<nested-control-flow>",
          "memref.<non-strided-layout>",
          "omp.<convertible-type>",
          "quant.<type>",
          "scf.<mapped-loop>",
          "scf.<nested-control-flow>",
          "sparse_tensor.<encoding>",
          "tensor.<computed-layout>",
          "tensor.<of-argument>",
          "tosa.<of-argument>",
          "tosa.<padded>",
          "ub.<convertible-type>",
          "vector.<computed-index>",
          "vector.<convertible-type>",
          "vector.<dynamic-bounds>",
          "vector.<general-transfer>",
          "vector.<masked-transfer>",
          "vector.<n-d>",
          "vector.<narrow-integer>",
          "vector.<of-vector>",
          "vector.<out-of-bounds>"};
}

OpKind pipeline_run::featureKind(StringRef feature, StringRef op, Form form) {
  if (feature.starts_with("<"))
    return {(op + feature).str(), form};
  return {feature.str(), feature.starts_with("builtin") ? Form::Plain : form};
}

StringRef pipeline_run::withoutFeature(StringRef name) {
  StringRef op = name.split('<').first;
  return op.ends_with(".") ? "" : op;
}

std::string pipeline_run::withoutOp(StringRef feature) {
  return (feature.split('.').first + ".<" + feature.split('<').second).str();
}

void pipeline_run::forEachType(Operation *op,
                               function_ref<void(mlir::Type)> visit) {
  for (mlir::Value operand : op->getOperands())
    visit(operand.getType());
  for (mlir::Value result : op->getResults())
    visit(result.getType());
  if (op->getNumRegions() != 1)
    return;
  if (auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op)) {
    llvm::for_each(function.getArgumentTypes(), visit);
    llvm::for_each(function.getResultTypes(), visit);
  }
}

static bool hasLoop(mlir::Region &region) {
  if (region.empty() || region.hasOneBlock())
    return false;
  for (auto component = llvm::scc_begin(&region); !component.isAtEnd();
       ++component)
    if (component.hasCycle())
      return llvm::any_of(*component, [](mlir::Block *block) {
        return block->back().getName().getDialectNamespace() == "cf";
      });
  return false;
}

static bool isSparse(mlir::Type type) {
  auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(type);
  mlir::Attribute encoding = tensor ? tensor.getEncoding() : nullptr;
  return encoding && encoding.getDialect().getNamespace() == "sparse_tensor";
}

static void findTypeFeatures(Operation *op, StringRef owner,
                             FeatureSink found) {
  bool convertible = false, nonStrided = false;
  bool sparse = false, quantized = false, asynchronous = false;
  forEachType(op, [&](mlir::Type type) {
    auto vector = llvm::dyn_cast<mlir::VectorType>(type);
    convertible |=
        vector
            ? vector.getRank() != 1 || vector.getElementType().isIndex()
            : llvm::isa<mlir::IndexType, mlir::ShapedType, mlir::ComplexType>(
                  type);
    if (auto memref = llvm::dyn_cast<mlir::MemRefType>(type))
      nonStrided |= llvm::isa<mlir::AffineMapAttr>(memref.getLayout()) &&
                    !memref.getLayout().isIdentity() && !memref.isStrided();
    sparse |= isSparse(type);
    StringRef dialect =
        mlir::getElementTypeOrSelf(type).getDialect().getNamespace();
    quantized |= dialect == "quant";
    asynchronous |= dialect == "async";
  });
  if (sparse)
    found("sparse_tensor.<encoding>");
  if (quantized)
    found("quant.<type>");
  if (asynchronous)
    found("async.<type>");
  if (convertible)
    found("builtin.<convertible-type>");
  bool isDeclaration = op->getNumRegions() == 1 && op->getRegion(0).empty();
  if (convertible && !isDeclaration &&
      llvm::is_contained({"func", "omp", "ub", "vector"}, owner))
    found("<convertible-type>");
  if (nonStrided)
    found("memref.<non-strided-layout>");
}

/// The value whose buffer `value` shares if every op works in place.
static mlir::Value traceToBuffer(mlir::Value value) {
  // A graph region may hold a cycle.
  constexpr unsigned maxSteps = 64;
  for (unsigned step = 0; step < maxSteps; ++step) {
    auto result = llvm::dyn_cast<mlir::OpResult>(value);
    if (!result)
      break;
    Operation *op = result.getOwner();
    mlir::OpOperand *source = nullptr;
    if (auto update = llvm::dyn_cast<mlir::DestinationStyleOpInterface>(op)) {
      if (result.getResultNumber() < update.getNumDpsInits())
        source = update.getTiedOpOperand(result);
    } else if (auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(op)) {
      source = loop.getTiedLoopInit(result);
    } else if (llvm::isa<mlir::ViewLikeOpInterface>(op) ||
               llvm::is_contained({"tensor.cast", "tensor.collapse_shape",
                                   "tensor.expand_shape", "tensor.reshape"},
                                  op->getName().getStringRef()) ||
               // As a linalg op, it takes its first operand for its
               // destination.
               (op->hasTrait<mlir::OpTrait::Elementwise>() &&
                op->getOperand(0).getType() == value.getType())) {
      source = &op->getOpOperand(0);
    }
    if (!source)
      break;
    value = source->get();
  }
  return value;
}

static bool isFunctionArgument(mlir::Value value) {
  auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  return argument && llvm::isa<mlir::FunctionOpInterface>(
                         argument.getOwner()->getParentOp());
}

/// Whether `value` lies in a buffer that its function has not allocated.
static bool isBorrowed(mlir::Value value) {
  if (!llvm::isa<mlir::TensorType, mlir::BaseMemRefType>(value.getType()))
    return false;
  value = traceToBuffer(value);
  Operation *source = value.getDefiningOp();
  return isFunctionArgument(value) ||
         (source && (source->hasTrait<mlir::OpTrait::ConstantLike>() ||
                     source->getName().getStringRef() == "memref.get_global"));
}

/// Whether the start of a slice at `offsets` takes arithmetic to find: it is
/// neither a constant nor a value that is at hand. A tensor counts as dense.
static bool hasComputedStart(mlir::ShapedType whole,
                             ArrayRef<mlir::OpFoldResult> offsets) {
  auto memref = llvm::dyn_cast<mlir::MemRefType>(whole);
  if (!memref)
    memref = mlir::MemRefType::get(
        whole.getShape(), mlir::IntegerType::get(whole.getContext(), 8));
  SmallVector<int64_t> strides;
  int64_t base = 0;
  if (failed(memref.getStridesAndOffset(strides, base)))
    return false;
  unsigned values = mlir::ShapedType::isDynamic(base);
  bool hasConstant = !values && base != 0;
  for (auto [offset, stride] : llvm::zip(offsets, strides)) {
    std::optional<int64_t> known = mlir::getConstantIntValue(offset);
    if (known == 0)
      continue;
    if (known && mlir::ShapedType::isStatic(stride))
      hasConstant = true;
    else if (known == 1 || stride == 1)
      ++values;
    else
      return true;
  }
  return values + hasConstant > 1;
}

static void findViewFeatures(Operation *op, StringRef mnemonic,
                             FeatureSink found) {
  bool isInsertion = mnemonic.ends_with("insert_slice");
  bool isSlice =
      isInsertion || mnemonic == "extract_slice" || mnemonic == "subview";
  if (!isSlice && mnemonic != "collapse_shape" && mnemonic != "expand_shape")
    return;
  mlir::Value whole = op->getOperand(isInsertion ? 1 : 0);
  auto type = llvm::cast<mlir::ShapedType>(whole.getType());
  bool isComputed = !type.hasStaticShape();
  bool readsStrides = mnemonic == "expand_shape";
  if (auto slice = llvm::dyn_cast<mlir::OffsetSizeAndStrideOpInterface>(op)) {
    SmallVector<mlir::OpFoldResult> offsets = slice.getMixedOffsets();
    isComputed = hasComputedStart(type, offsets);
    readsStrides = !llvm::all_of(offsets, mlir::isZeroInteger);
  }
  if (isComputed)
    found("<computed-layout>");
  if (readsStrides && llvm::isa<mlir::TensorType>(type) &&
      isFunctionArgument(traceToBuffer(whole)))
    found("<of-argument>");
  if (llvm::isa<mlir::MemRefType>(type) &&
      llvm::any_of(op->getUsers(), [](Operation *user) {
        return llvm::is_contained(
            {"func.call", "func.return", "memref.cast", "memref.copy"},
            user->getName().getStringRef());
      }))
    found("<escaping>");
}

static void findTosaFeatures(Operation *op, StringRef mnemonic,
                             FeatureSink found) {
  if ((mnemonic == "reshape" || mnemonic == "slice") &&
      isFunctionArgument(op->getOperand(0)))
    found("<of-argument>");
  if (auto padding = op->getAttrOfType<mlir::DenseI64ArrayAttr>("pad");
      padding && llvm::sum_of(padding.asArrayRef()) > 0)
    found("<padded>");
}

static void findTransferFeatures(mlir::VectorTransferOpInterface transfer,
                                 FeatureSink found) {
  mlir::ShapedType whole = transfer.getShapedType();
  auto memref = llvm::dyn_cast<mlir::MemRefType>(whole);
  bool isND = transfer.getVectorType().getRank() > 1;
  if (isND || !transfer.getPermutationMap().isMinorIdentity() ||
      (memref && !memref.isLastDimUnitStride())) {
    found("<general-transfer>");
    // The loop over its rows adds to each index but the last.
    mlir::OperandRange indices = transfer.getIndices();
    if (!llvm::all_of(indices.drop_back(isND && !indices.empty()),
                      mlir::isZeroInteger))
      found("<computed-index>");
  }
  if (!transfer.hasOutOfBoundsDim())
    return;
  // Folding settles the bounds of a transfer at a constant place.
  auto isConstant = [](mlir::Value index) {
    return mlir::matchPattern(index, mlir::m_Constant());
  };
  if (!whole.hasStaticShape() ||
      !llvm::all_of(transfer.getIndices(), isConstant))
    found("<out-of-bounds>");
  if (whole.getRank() > 0 && whole.isDynamicDim(whole.getRank() - 1))
    found("<dynamic-bounds>");
}

static void findVectorFeatures(Operation *op, StringRef mnemonic,
                               FeatureSink found) {
  if (auto transfer = llvm::dyn_cast<mlir::VectorTransferOpInterface>(op))
    return findTransferFeatures(transfer, found);

  auto isND = [](mlir::Type type) {
    auto vector = llvm::dyn_cast<mlir::VectorType>(type);
    return vector && vector.getRank() > 1;
  };
  mlir::Type first =
      op->getNumOperands() ? op->getOperand(0).getType() : mlir::Type();
  bool takesVector = llvm::isa_and_present<mlir::VectorType>(first);
  bool isSplat = mnemonic == "broadcast" && !takesVector;
  if ((!isSplat && llvm::any_of(op->getResultTypes(), isND)) ||
      (mnemonic != "contract" && llvm::any_of(op->getOperandTypes(), isND)))
    found("<n-d>");

  if (mnemonic == "print" && first) {
    if (takesVector)
      found("<of-vector>");
    mlir::Type element = mlir::getElementTypeOrSelf(first);
    if (element.isInteger() && element.getIntOrFloatBitWidth() < 64)
      found("<narrow-integer>");
  } else if (mnemonic == "mask" &&
             llvm::any_of(op->getRegion(0).getOps(), [](Operation &masked) {
               return llvm::isa<mlir::VectorTransferOpInterface>(masked);
             })) {
    found("<masked-transfer>");
  }
}

static void findLinalgFeatures(Operation *op, FeatureSink found) {
  auto structured = llvm::dyn_cast<mlir::IndexingMapOpInterface>(op);
  if (!structured)
    return;
  SmallVector<mlir::AffineMap> maps = structured.getIndexingMapsArray();
  if (llvm::any_of(maps, [](mlir::AffineMap map) {
        return !map.isProjectedPermutation(/*allowZeroInResults=*/true);
      }))
    found("<computed-index>");
  if (!maps.empty() && maps.back().getNumResults() < maps.back().getNumDims())
    found("<reduction>");
  if (!llvm::is_contained({"linalg.fill", "linalg.generic"},
                          op->getName().getStringRef()) &&
      llvm::any_of(op->getOperandTypes(), isSparse))
    found("<named-on-sparse>");
}

static bool holdsControlFlow(Operation *op) {
  return llvm::any_of(op->getRegion(0).getOps(), [](Operation &inner) {
    return llvm::is_contained(
        {"affine.for", "affine.if", "scf.for", "scf.if", "scf.while"},
        inner.getName().getStringRef());
  });
}

void pipeline_run::forEachFeature(Operation *op, FeatureSink found) {
  StringRef name = op->getName().getStringRef();
  auto [dialect, mnemonic] = name.split('.');
  findTypeFeatures(op, dialect, found);
  if (llvm::any_of(op->getRegions(), hasLoop))
    found("cf.<loop>");
  // Nothing has verified the operands and regions of such an op.
  if (!op->isRegistered())
    return;

  if (dialect == "linalg")
    findLinalgFeatures(op, found);
  else if (dialect == "vector")
    findVectorFeatures(op, mnemonic, found);
  else if (dialect == "tosa")
    findTosaFeatures(op, mnemonic, found);
  else if (dialect == "math" &&
           llvm::isa<mlir::VectorType>(op->getResult(0).getType()))
    found("<of-vector>");
  else if (dialect == "tensor" || dialect == "memref")
    findViewFeatures(op, mnemonic, found);
  else if (name == "func.return" && llvm::any_of(op->getOperands(), isBorrowed))
    found("<borrowed-result>");
  else if (name == "scf.parallel" && op->hasAttr("mapping"))
    found("scf.<mapped-loop>");
  else if (name == "gpu.module" && op->hasAttr("targets"))
    found("gpu.<target>");

  if (op->getNumRegions() == 1 &&
      llvm::is_contained({"affine.parallel", "memref.alloca_scope",
                          "scf.forall", "scf.parallel"},
                         name) &&
      holdsControlFlow(op))
    found("<nested-control-flow>");
}
