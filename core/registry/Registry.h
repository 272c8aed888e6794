#ifndef PIPELINE_RUN_CORE_REGISTRY_REGISTRY_H
#define PIPELINE_RUN_CORE_REGISTRY_REGISTRY_H

#include "core/registry/Contract.h"
#include "core/registry/PassEntry.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/OperationSupport.h"

#include <mutex>

namespace pipeline_run {

/// Everything that a recipe can name: passes, their contracts, dialects and
/// ops. Each is worked out when first asked for, to keep start-up short.
///
/// The engine's registry has the passes that are linked, and owns one for each
/// tool. Dialects and loaded contracts are common to them all.
///
/// Several threads may use it at once. What it returns stays valid and
/// unchanged for as long as it lives.
class Registry {
public:
  /// `dialects` must outlive the registry and everything made from it.
  explicit Registry(const mlir::DialectRegistry &dialects);
  ~Registry();

  const mlir::DialectRegistry &dialects() const { return dialectRegistry; }

  // These two set the engine's registry up, before any other use.

  void addTool(std::unique_ptr<Tool> tool);
  /// Takes the place of any earlier contract of `pass`.
  void addContract(StringRef pass, ContractPtr contract);

  Registry &engine() { return parent ? *parent : *this; }
  /// The tool whose passes it has; null for the engine's.
  Tool *tool() const { return ownTool.get(); }
  /// The registry of the tool of that name, or null.
  Registry *findTool(StringRef name);
  /// A registry that has the pass: this one if it does, or if none does.
  Registry &ownerOf(StringRef pass);
  /// All tools. The one without a name comes first.
  std::vector<Tool *> tools() const;

  /// Null unless a pass or pipeline has that name.
  const PassEntry *findPass(StringRef name);
  ArrayRef<std::string> passNames();

  /// The loaded or built-in contract of `pass`, or null.
  ContractPtr findContract(StringRef pass);
  /// Every name that has such a contract, in the order of their files.
  ArrayRef<std::string> contractNames();

  std::vector<std::string> dialectNames() const;
  bool hasDialect(StringRef name) const;
  /// Whether a tool may have the op, for all that the linked MLIR knows.
  bool mayBeToolsOp(StringRef name);
  /// The result describes the op, but belongs to no program's context.
  std::optional<mlir::RegisteredOperationName> findOp(StringRef name);
  /// Whether `pass` can be scheduled on the op, which must be registered.
  bool canRunOn(const PassEntry &pass, StringRef op);
  /// Whether IR may hold the op: it is registered, its dialect is open, or it
  /// may be a tool's.
  bool allowsOp(StringRef name);
  /// The registered op that `typo` most likely stands for, or nothing.
  std::string nearestOp(StringRef typo);

private:
  /// Where a built-in contract stands in its file, and the contract once it is
  /// read.
  struct ContractSlot {
    SourcePtr source;
    size_t begin, end;
    ContractPtr contract;
  };
  ContractPtr findContractForTool(StringRef pass);
  bool isLoaded(StringRef pass);

  void indexContracts();
  mlir::Dialect *loadDialectOf(StringRef op);

  const mlir::DialectRegistry &dialectRegistry;
  Registry *parent = nullptr;
  std::unique_ptr<Tool> ownTool;
  std::vector<std::unique_ptr<Registry>> toolRegistries;
  std::recursive_mutex mutex;
  llvm::StringMap<PassEntry> passes;
  std::vector<std::string> sortedPassNames;
  llvm::StringMap<ContractSlot> contracts;
  std::vector<std::string> contractOrder;
  /// Apart from the program's context, whose loaded dialects affect passes.
  std::unique_ptr<mlir::MLIRContext> scratch;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REGISTRY_REGISTRY_H
