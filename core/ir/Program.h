#ifndef PIPELINE_RUN_CORE_IR_PROGRAM_H
#define PIPELINE_RUN_CORE_IR_PROGRAM_H

#include "core/ir/Fingerprint.h"
#include "core/ir/ForeignIR.h"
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
  /// The tools that the input may be for. The one without a name comes first.
  std::vector<Tool *> tools;
};

/// A module with its own context, whose diagnostics go to `Diagnostics`.
///
/// With tools, the IR may instead be foreign: text in a tool's syntax. The
/// module is then a view of it, parsed on first use, in which any op may be
/// unregistered. Once the view is edited, it is the IR.
class Program {
public:
  /// Without `workers`, all runs on the calling thread.
  Program(const mlir::DialectRegistry &dialects, const ProgramOptions &options,
          llvm::ThreadPoolInterface *workers, Diagnostics &diagnostics);

  // One of these two gives the program its first module.

  /// Parses and verifies MLIR text or bytecode. With tools, that waits for the
  /// first `look`.
  LogicalResult parse(std::unique_ptr<llvm::MemoryBuffer> input);
  /// Copies the module of `original`, which must be valid. The two share
  /// nothing that either can change, and neither needs to outlive the other.
  LogicalResult copy(Program &original);

  /// Takes `module`, of this program's context, and returns the one before.
  mlir::OwningOpRef<mlir::ModuleOp>
  adopt(mlir::OwningOpRef<mlir::ModuleOp> module);

  /// The context of the module.
  mlir::MLIRContext &context() {
    return root ? *root->getContext() : mlirContext;
  }
  /// The one in which our own passes run. Only a view may have another.
  mlir::MLIRContext &engineContext() { return mlirContext; }
  mlir::ModuleOp module() {
    if (!root && foreign)
      (void)look();
    return *root;
  }

  /// These describe the module, and are kept until `noteChange`.
  const Inventory &inventory() { return inventories.get(module()); }
  size_t fingerprint() { return fingerprints.get(module()).hash; }
  size_t opCount() { return fingerprints.get(module()).opCount; }
  void noteChange();
  /// Speeds those up after the running step. Call it on the thread that has
  /// just made the step's last change to this child of the module.
  void noteFinished(mlir::Operation *child);

  /// Prints the module as `mlir-opt` does, under the `--mlir-print-*` flags.
  void print(raw_ostream &os);
  /// Prints it so that it can be read back, whatever those flags say.
  void printWhole(raw_ostream &os, bool withLocations = false);
  /// Bytecode for this program to read back.
  LogicalResult writeBytecode(raw_ostream &os);
  /// Bytecode as a run's output, which for foreign IR is the tool's.
  LogicalResult printBytecode(raw_ostream &os);

  /// Null unless the IR is foreign.
  const ForeignIR *foreignIR();
  /// Whether `module` is at hand without parsing.
  bool isParsed() const { return static_cast<bool>(root); }
  /// Parses the view. After an error it is an empty module.
  LogicalResult look();
  /// Makes the IR a valid module for our own passes, or reports why not.
  LogicalResult takeOver();
  /// The IR for a tool to read.
  ForeignIR handOver();
  /// Takes what a tool has printed for the IR. If that is known to be the same
  /// IR in other words, the view stays.
  void receive(ForeignIR ir, bool isUnchanged = false);
  /// Reports what a tool has said about the IR that it was `given`.
  void reportMessages(StringRef text, const ForeignIR &given);

  /// Lets diagnostics show lines of another file.
  void addSource(SourcePtr source);
  /// With `verifyDiagnostics`: whether exactly the expected ones came.
  LogicalResult verifyDiagnostics() { return verifier->verify(); }
  /// Whether an error has gone to that check, rather than to the user.
  bool sawExpectedError() const { return errorWentToVerifier; }

private:
  FailureOr<ForeignIR> reprint(const ForeignIR &ir, ForeignIR::Syntax wanted,
                               ArrayRef<Tool *> readers);
  std::optional<Diagnostic> tryParsing(const ForeignIR &ir,
                                       mlir::MLIRContext &context);
  void replaceView(mlir::OwningOpRef<mlir::ModuleOp> view);
  bool printInTool(ForeignIR::Syntax wanted, raw_ostream &os);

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

  std::optional<ForeignIR> foreign;
  /// The view's fingerprint before any edit.
  size_t viewHash = 0;
  bool isUnreadable = false;
  /// A context without dialects, for a view that is invalid in ours, and why.
  std::unique_ptr<mlir::MLIRContext> bareContext;
  std::optional<DiagnosticForwarder> bareForwarder;
  std::optional<Diagnostic> whyNotOurs;

  mlir::OwningOpRef<mlir::ModuleOp> root;
  ModuleSummary<Inventory> inventories;
  ModuleSummary<Fingerprint> fingerprints;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_PROGRAM_H
