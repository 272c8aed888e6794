// The `effects` option, by which the user describes ops that declare no
// effects:
//
//   dev.sample=alloc+read:1     its results are new; it reads operand 1

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_DECLARATIONS_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_DECLARATIONS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringMap.h"

namespace pipeline_run::deallocate {

enum class DeclaredEffect {
  Read,
  Write,
  Alloc,
  Free,
  View,
  Capture,
  Manual,
  RunsOnce,
  Loops,
  None
};

/// The effects declared for one kind of op.
struct Declaration {
  struct Entry {
    DeclaredEffect effect;
    /// The one operand it applies to, or the one result for `alloc`.
    std::optional<unsigned> position;
  };
  llvm::SmallVector<Entry> entries;

  /// Whether `effect` is declared for the whole op, or else for `position`.
  bool has(DeclaredEffect effect, std::optional<unsigned> position = {}) const;
};

class Declarations {
public:
  using ErrorHandler =
      llvm::function_ref<mlir::LogicalResult(const llvm::Twine &)>;

  /// Reads entries such as `dev.sample=alloc+read:1`.
  static mlir::FailureOr<Declarations>
  parse(llvm::ArrayRef<std::string> entries, ErrorHandler fail);

  const Declaration *find(mlir::Operation *op) const;

  /// Reports each op under `root` that lacks a buffer its declaration names.
  mlir::LogicalResult verifyAgainst(mlir::Operation *root) const;

private:
  llvm::StringMap<Declaration> byName;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_DECLARATIONS_H
