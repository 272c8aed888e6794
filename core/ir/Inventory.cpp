#include "core/ir/Inventory.h"

#include "core/ir/Walk.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"
#include "mlir/Interfaces/VectorInterfaces.h"
#include "llvm/ADT/SCCIterator.h"

using namespace pipeline_run;
using mlir::Operation;

/// Calls `visit` on the types that `op` takes and gives, or a function's.
template <typename Visit>
static void forEachType(Operation *op, Visit visit) {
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

Form pipeline_run::formOf(Operation *op) {
  Form form = Form::Plain;
  forEachType(op, [&](mlir::Type type) {
    if (llvm::isa<mlir::TensorType>(type))
      form = Form::Tensor;
    else if (form == Form::Plain && llvm::isa<mlir::BaseMemRefType>(type))
      form = Form::Buffer;
  });
  Operation *parent = op->getParentOp();
  if (form == Form::Plain && parent &&
      parent->getDialect() == op->getDialect() &&
      llvm::isa<mlir::IndexingMapOpInterface>(parent))
    return formOf(parent);
  return form;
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

static void forEachTypeFeature(Operation *op,
                               function_ref<void(StringRef)> found) {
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
    auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(type);
    if (mlir::Attribute encoding = tensor ? tensor.getEncoding() : nullptr)
      sparse |= encoding.getDialect().getNamespace() == "sparse_tensor";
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
  if (nonStrided)
    found("memref.<non-strided-layout>");
}

/// Calls `found` with each feature that `op` shows, such as "cf.<loop>".
static void forEachFeature(Operation *op, function_ref<void(StringRef)> found) {
  forEachTypeFeature(op, found);
  if (llvm::any_of(op->getRegions(), hasLoop))
    found("cf.<loop>");

  StringRef name = op->getName().getStringRef();
  if (name.starts_with("linalg.")) {
    auto structured = llvm::dyn_cast<mlir::IndexingMapOpInterface>(op);
    if (structured && llvm::any_of(structured.getIndexingMapsArray(),
                                   [](mlir::AffineMap map) {
                                     return !map.isProjectedPermutation(
                                         /*allowZeroInResults=*/true);
                                   }))
      found("linalg.<computed-index>");
  } else if (name.starts_with("vector.")) {
    auto transfer = llvm::dyn_cast<mlir::VectorTransferOpInterface>(op);
    if (transfer && (transfer.getVectorType().getRank() > 1 ||
                     !transfer.getPermutationMap().isMinorIdentity()))
      found("vector.<general-transfer>");
  } else if (name == "scf.parallel" && op->hasAttr("mapping")) {
    found("scf.<mapped-loop>");
  } else if (name == "gpu.module" && op->hasAttr("targets")) {
    found("gpu.<target>");
  }
}

Inventory::Piece Inventory::Piece::of(Operation *root) {
  Piece piece;
  // Most of a lowered module is in this dialect, which has no forms or
  // features.
  mlir::Dialect *llvmDialect = root->getContext()->getLoadedDialect("llvm");
  walkOps(root, [&](Operation *op) {
    bool isLowered = llvmDialect && op->getDialect() == llvmDialect &&
                     op->getNumRegions() == 0;
    Form form = isLowered ? Form::Plain : formOf(op);
    ++piece.ops[op->getName()][llvm::to_underlying(form)];
    if (!isLowered)
      forEachFeature(op, [&](StringRef feature) {
        ++piece.features[feature][llvm::to_underlying(
            feature.starts_with("builtin") ? Form::Plain : form)];
      });
  });
  return piece;
}

Inventory Inventory::join(mlir::ModuleOp, ArrayRef<Piece> pieces) {
  llvm::DenseMap<StringRef, Piece::CountByForm> totals;
  auto add = [&](StringRef name, const Piece::CountByForm &counts) {
    for (auto [total, count] : llvm::zip_equal(totals[name], counts))
      total += count;
  };
  for (const Piece &piece : pieces) {
    for (const auto &[name, counts] : piece.ops)
      add(name.getStringRef(), counts);
    for (const auto &[feature, counts] : piece.features)
      add(feature, counts);
  }
  Inventory inventory;
  for (const auto &[name, counts] : totals)
    for (auto [form, count] : llvm::enumerate(counts))
      if (count)
        inventory.counts[{name.str(), Form(form)}] = count;
  return inventory;
}

bool Inventory::has(ArrayRef<OpPattern> patterns) const {
  return llvm::any_of(
      counts, [&](const auto &entry) { return covers(patterns, entry.first); });
}
