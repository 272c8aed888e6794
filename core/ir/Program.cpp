#include "core/ir/Program.h"

#include "core/ir/Nesting.h"
#include "core/ir/Printer.h"
#include "core/support/Files.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Remarks.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

using namespace pipeline_run;

namespace {
/// Turns optimization remarks into diagnostics, which MLIR keeps in a fixed
/// order under threads.
struct RemarkPrinter : mlir::remark::detail::MLIRRemarkStreamerBase {
  void streamOptimizationRemark(
      const mlir::remark::detail::Remark &remark) override {
    mlir::InFlightDiagnostic diagnostic =
        mlir::emitRemark(remark.getLocation());
    diagnostic << remark.getCategoryName() << ":";
    for (const auto &argument : remark.getArgs())
      diagnostic << " " << (argument.key == "Remark" ? "" : argument.key + "=")
                 << argument.val;
  }
};
} // namespace

Program::Program(const mlir::DialectRegistry &dialects,
                 const ProgramOptions &options,
                 llvm::ThreadPoolInterface *workers, Diagnostics &diagnostics)
    : options(options), workers(workers), diagnostics(diagnostics),
      sources(std::make_shared<llvm::SourceMgr>()),
      mlirContext(dialects, mlir::MLIRContext::Threading::DISABLED),
      forwarder(mlirContext, diagnostics) {
  mlirContext.allowUnregisteredDialects(options.allowUnregisteredDialects ||
                                        !options.tools.empty());
  if (options.remarks)
    (void)mlir::remark::enableOptimizationRemarks(
        mlirContext, std::make_unique<RemarkPrinter>(),
        std::make_unique<mlir::remark::RemarkEmittingPolicyAll>(),
        {".*", "", "", "", ""});
}

/// MLIR's parser takes neither byte-order marks nor UTF-16.
static bool hasByteOrderMark(StringRef bytes) {
  return llvm::is_contained({"\xEF\xBB", "\xFF\xFE", "\xFE\xFF"},
                            bytes.take_front(2));
}

/// Says what an input is that has failed to parse, if that is plain to see.
static void reportOtherLanguage(StringRef name, StringRef text,
                                mlir::MLIRContext &context) {
  auto hasLine = [&](StringRef start) {
    return text.starts_with(start) || text.contains(("\n" + start).str());
  };
  mlir::Location nowhere = mlir::UnknownLoc::get(&context);
  if (hasLine("pipeline:") || hasLine("Pipeline:"))
    mlir::emitError(nowhere) << "'" << name << "' holds a recipe, and not MLIR";
  else if (hasLine("define ") || text.starts_with("BC\xC0\xDE"))
    mlir::emitError(nowhere)
        << "'" << name
        << "' holds LLVM IR, and not MLIR; `mlir-translate --import-llvm` "
           "converts it";
  else if (text.contains("stablehlo.") &&
           !context.getOrLoadDialect("stablehlo") &&
           !context.allowsUnregisteredDialects())
    mlir::emitError(nowhere)
            .append("'", name, "' holds StableHLO, which is no part of MLIR")
            .attachNote()
        << "pipeline_run.from_jax, in the Python package, converts a JAX "
           "function; or name a "
           "driver that has the dialect, as in --tool stablehlo-opt";
  else if (text.contains('\0'))
    mlir::emitError(nowhere) << "'" << name << "' is not UTF-8 text";
}

LogicalResult Program::parse(std::unique_ptr<llvm::MemoryBuffer> input) {
  if (hasByteOrderMark(input->getBuffer())) {
    std::optional<std::string> text = decodeText(*input, diagnostics);
    if (!text)
      return failure();
    input = llvm::MemoryBuffer::getMemBufferCopy(*text,
                                                 input->getBufferIdentifier());
  }
  StringRef name = input->getBufferIdentifier(), bytes = input->getBuffer();
  bool isText = !mlir::isBytecode(*input);
  llvm::MemoryBuffer &buffer = *input;
  sources->AddNewSourceBuffer(std::move(input), {});
  if (isText) {
    forwarder.addSource(name, bytes);
    quotedTexts.push_back(sources);
  }
  if (options.verifyDiagnostics) {
    mlirContext.printOpOnDiagnostic(false);
    verifier.emplace(*sources, &mlirContext, *options.verifyDiagnostics);
    mlirContext.getDiagEngine().registerHandler(
        [this](mlir::Diagnostic &diagnostic) {
          errorWentToVerifier |=
              diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
          return failure();
        });
  }

  if (!options.tools.empty()) {
    foreign = {ForeignIR::Syntax::Given, nullptr, bytes, sources, name.str()};
    if (workers)
      mlirContext.setThreadPool(*workers);
    return success();
  }

  if (isText && failed(checkNesting(bytes, name, mlirContext)))
    return failure();
  // Parsing is serial, and faster without locks; verifying is parallel.
  root = mlir::parseSourceFile<mlir::ModuleOp>(
      sources, {&mlirContext, /*verifyAfterParse=*/false, &resources});
  // Only a diagnostic will look at the text again.
  if (isText)
    buffer.dontNeedIfMmap();
  if (!root && isText && !verifier)
    reportOtherLanguage(name, bytes, mlirContext);
  if (root && !isText && failed(checkNesting(*root)))
    return failure();
  if (workers)
    mlirContext.setThreadPool(*workers);
  return success(root && succeeded(mlir::verify(*root)));
}

// Through bytecode, the copy gets a context of its own. In a shared one, the
// dialects that one run loads would change what `canonicalize` does in the
// next.
LogicalResult Program::copy(Program &original) {
  quotedTexts = original.quotedTexts;
  forwarder.addSourcesOf(original.forwarder);
  if (original.foreignIR() || &original.context() != &original.mlirContext) {
    foreign = original.handOver();
    return look();
  }
  SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream os(bytes);
  return success(succeeded(original.writeBytecode(os)) &&
                 succeeded(parse(llvm::MemoryBuffer::getMemBufferCopy(
                     os.str(), "<copy>"))) &&
                 succeeded(takeOver()));
}

mlir::OwningOpRef<mlir::ModuleOp>
Program::adopt(mlir::OwningOpRef<mlir::ModuleOp> module) {
  assert((module->getContext() == &mlirContext ||
          module->getContext() == bareContext.get()) &&
         "another program's module");
  foreign.reset();
  noteChange();
  return std::exchange(root, std::move(module));
}

void Program::addSource(SourcePtr source) {
  forwarder.addSource(source->name(), source->text());
  if (!llvm::is_contained(quotedTexts, source))
    quotedTexts.push_back(std::move(source));
}

void Program::noteChange() {
  inventories.noteChange();
  fingerprints.noteChange();
}

void Program::noteFinished(mlir::Operation *child) {
  if (inventories.isInDemand())
    inventories.prepare(child);
  if (fingerprints.isInDemand())
    fingerprints.prepare(child);
}

void Program::print(raw_ostream &os) {
  if (printInTool(ForeignIR::Syntax::Custom, os))
    return;
  printModule(module(), resources, os);
  os << '\n';
}

void Program::printWhole(raw_ostream &os, bool withLocations) {
  if (const ForeignIR *text = foreignIR();
      text && (text->tool || !root) &&
      !mlir::isBytecode(llvm::MemoryBufferRef(text->bytes, ""))) {
    os << text->bytes;
    return;
  }
  mlir::OpPrintingFlags flags;
  flags.elideLargeElementsAttrs(INT64_MAX)
      .elideLargeResourceString(INT64_MAX)
      .skipRegions(false);
  flags.enableDebugInfo(withLocations || flags.shouldPrintDebugInfo(),
                        /*prettyForm=*/false);
  mlir::AsmState state(module(), flags, nullptr, &resources);
  root.get()->print(os, state);
}

LogicalResult Program::writeBytecode(raw_ostream &os) {
  return mlir::writeBytecodeToFile(module(), os,
                                   mlir::BytecodeWriterConfig(resources));
}

LogicalResult Program::printBytecode(raw_ostream &os) {
  return printInTool(ForeignIR::Syntax::Bytecode, os) ? success()
                                                      : writeBytecode(os);
}
