#ifndef PIPELINE_RUN_CORE_IR_PROGRAM_H
#define PIPELINE_RUN_CORE_IR_PROGRAM_H

#include "core/ir/Fingerprint.h"
#include "core/ir/Inventory.h"
#include "core/ir/MLIRDiagnostics.h"
#include "core/ir/ModuleSummary.h"

#include "mlir/IR/AsmState.h"
#include "llvm/Support/SourceMgr.h"

namespace pipeline_run {

struct ProgramOptions {
  bool allowUnregisteredDialects = false;
  /// Show the passes' optimization remarks.
  bool remarks = false;
  /// Match diagnostics with `expected-*` comments instead of reporting them.
  std::optional<mlir::SourceMgrDiagnosticVerifierHandler::Level>
      verifyDiagnostics;
};

/// A module with its own context, whose diagnostics go to `Diagnostics`.
class Program {
public:
  /// Without `workers`, all runs on the calling thread.
  Program(const mlir::DialectRegistry &dialects, const ProgramOptions &options,
          llvm::ThreadPoolInterface *workers, Diagnostics &diagnostics);

  // One of these two gives the program its first module.

  /// Parses and verifies MLIR text or bytecode.
  LogicalResult parse(std::unique_ptr<llvm::MemoryBuffer> input);
  /// Copies the module of `original`, which must be valid. The two share
  /// nothing that either can change, and neither needs to outlive the other.
  LogicalResult copy(Program &original);

  /// Takes `module`, of this program's context, and returns the one before.
  mlir::OwningOpRef<mlir::ModuleOp>
  adopt(mlir::OwningOpRef<mlir::ModuleOp> module);

  mlir::MLIRContext &context() { return mlirContext; }
  mlir::ModuleOp module() { return *root; }

  /// These describe the module, and are kept until `noteChange`.
  const Inventory &inventory() { return inventories.get(*root); }
  size_t fingerprint() { return fingerprints.get(*root).hash; }
  size_t opCount() { return fingerprints.get(*root).opCount; }
  void noteChange();
  /// Speeds those up after the running step. Call it on the thread that has
  /// just made the step's last change to this child of the module.
  void noteFinished(mlir::Operation *child);

  /// Prints the module as `mlir-opt` does, under the `--mlir-print-*` flags.
  void print(raw_ostream &os);
  /// Prints it so that it can be read back, whatever those flags say.
  void printWhole(raw_ostream &os);
  LogicalResult writeBytecode(raw_ostream &os);

  /// Lets diagnostics show lines of another file.
  void addSource(SourcePtr source);
  /// With `verifyDiagnostics`: whether exactly the expected ones came.
  LogicalResult verifyDiagnostics() { return verifier->verify(); }
  /// Whether an error has gone to that check, rather than to the user.
  bool sawExpectedError() const { return errorWentToVerifier; }

private:
  ProgramOptions options;
  llvm::ThreadPoolInterface *workers;
  Diagnostics &diagnostics;
  /// The bytes that the module was parsed from. Its resources may point there.
  std::shared_ptr<llvm::SourceMgr> sources;
  /// What keeps the texts alive that diagnostics quote.
  std::vector<std::shared_ptr<const void>> quotedTexts;
  mlir::MLIRContext mlirContext;
  DiagnosticForwarder forwarder;
  std::optional<mlir::SourceMgrDiagnosticVerifierHandler> verifier;
  bool errorWentToVerifier = false;
  mlir::FallbackAsmResourceMap resources;
  mlir::OwningOpRef<mlir::ModuleOp> root;
  ModuleSummary<Inventory> inventories;
  ModuleSummary<Fingerprint> fingerprints;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_PROGRAM_H
