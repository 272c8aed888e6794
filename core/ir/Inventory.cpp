#include "core/ir/Inventory.h"

#include "core/ir/Features.h"
#include "core/ir/Walk.h"

#include "mlir/Interfaces/IndexingMapOpInterface.h"

using namespace pipeline_run;
using mlir::Operation;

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

Inventory::Piece Inventory::Piece::of(Operation *root) {
  Piece piece;
  // Most of a lowered module is in this dialect, which has no forms or
  // features.
  mlir::Dialect *llvmDialect = root->getContext()->getLoadedDialect("llvm");
  // By op and feature. The name of a feature is static, so its address will do.
  llvm::SmallDenseMap<std::pair<mlir::OperationName, const char *>, CountByForm,
                      32>
      shown;
  walkOps(root, [&](Operation *op) {
    bool isLowered = llvmDialect && op->getDialect() == llvmDialect &&
                     op->getNumRegions() == 0;
    Form form = isLowered ? Form::Plain : formOf(op);
    ++piece.ops[op->getName()][llvm::to_underlying(form)];
    if (!isLowered)
      forEachFeature(op, [&](StringRef feature) {
        ++shown[{op->getName(), feature.data()}][llvm::to_underlying(form)];
      });
  });
  for (const auto &[key, counts] : shown) {
    for (auto [form, count] : llvm::enumerate(counts)) {
      if (!count)
        continue;
      OpKind kind =
          featureKind(key.second, key.first.getStringRef(), Form(form));
      StringRef name = mlir::StringAttr::get(root->getContext(), kind.name);
      piece.features[name][llvm::to_underlying(kind.form)] += count;
    }
  }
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
