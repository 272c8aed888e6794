#ifndef PIPELINE_RUN_CORE_IR_PARTS_H
#define PIPELINE_RUN_CORE_IR_PARTS_H

#include "core/support/LLVM.h"

#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run {

/// Lends runs of a module's children to modules of their own, for threads to
/// work on. When it dies, what those hold goes back to the end of the module.
class Parts {
public:
  /// Even sizes for parts that are to be printed or written on their own. There
  /// are none for a module that is small, or has values outside its functions.
  static SmallVector<size_t> divide(mlir::ModuleOp module) {
    constexpr size_t childrenPerPart = 32, leastParts = 4;
    size_t children = 0;
    for (mlir::Operation &child : module.getOps()) {
      if (child.getNumResults() > 0 || child.getNumOperands() > 0)
        return {};
      ++children;
    }
    if (!module.getContext()->isMultithreadingEnabled() ||
        children < leastParts * childrenPerPart)
      return {};
    SmallVector<size_t> sizes(children / childrenPerPart, childrenPerPart);
    sizes.back() += children % childrenPerPart;
    return sizes;
  }

  /// The sizes must add up to the number of children.
  Parts(mlir::ModuleOp whole, ArrayRef<size_t> sizes) : whole(whole) {
    for (size_t size : sizes) {
      mlir::ModuleOp part =
          modules.emplace_back(mlir::ModuleOp::create(whole.getLoc()));
      childrenOf(part).splice(part.end(), childrenOf(whole), whole.begin(),
                              std::next(whole.begin(), size));
    }
  }
  Parts(const Parts &) = delete;
  ~Parts() {
    for (mlir::ModuleOp part : all()) {
      childrenOf(whole).splice(whole.end(), childrenOf(part));
      part.erase();
    }
  }

  ArrayRef<mlir::ModuleOp> all() const { return modules; }

private:
  static mlir::Block::OpListType &childrenOf(mlir::ModuleOp module) {
    return module.getBody()->getOperations();
  }

  mlir::ModuleOp whole;
  SmallVector<mlir::ModuleOp> modules;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_PARTS_H
