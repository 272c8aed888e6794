#ifndef PIPELINE_RUN_CORE_IR_PROGRAM_H
#define PIPELINE_RUN_CORE_IR_PROGRAM_H

#include "core/ir/Inventory.h"
#include "core/ir/Fingerprint.h"
#include "core/ir/ModuleSummary.h"
#include "core/ir/MLIRDiagnostics.h"

#include "mlir/IR/AsmState.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/ThreadPool.h"

namespace pipeline_run {

struct ProgramOptions {
  /// 0 for one a core. With 1, no thread is ever started.
  unsigned threads = 0;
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
  Program(const mlir::DialectRegistry &dialects, const ProgramOptions &options,
          Diagnostics &diagnostics);

  /// Parses and verifies MLIR text or bytecode. Call it once.
  LogicalResult parse(std::unique_ptr<llvm::MemoryBuffer> input);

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

  /// Lets diagnostics show lines of another file, which must outlive this.
  void addSource(const Source &source) {
    forwarder.addSource(source.name(), source.text());
  }
  /// With `verifyDiagnostics`: whether exactly the expected ones came.
  LogicalResult verifyDiagnostics() { return verifier->verify(); }
  /// Whether an error has gone to that check, rather than to the user.
  bool sawExpectedError() const { return errorWentToVerifier; }

private:
  ProgramOptions options;
  std::unique_ptr<llvm::ThreadPoolInterface> threadPool;
  std::shared_ptr<llvm::SourceMgr> sources;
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
