// The part of `Program` that deals with tools.
//
// Between the steps of a tool, the IR is the text that the tool has printed. It
// is parsed only when something looks at it, and then just as a view: the next
// step in the tool gets the text. The view has our dialects if the text is
// valid in them, and else no dialects at all.

#include "core/ir/Program.h"

#include "core/ir/Nesting.h"
#include "core/support/Text.h"
#include "core/tool/Messages.h"
#include "core/tool/Tool.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace pipeline_run;
using Syntax = ForeignIR::Syntax;

static constexpr StringRef standardInputName = "<stdin>";

/// Whether the tool can read the input by its name, as if the user had typed
/// it. Locations, and what passes derive from them, then have that name.
static bool isOnDisk(const ForeignIR &ir) {
  StringRef path = ir.inputName;
  if (path.starts_with("-") || path.starts_with("@") ||
      path.starts_with("/dev/") || !llvm::sys::fs::is_regular_file(path))
    return false;
  auto file = llvm::MemoryBuffer::getFile(path);
  return file && (*file)->getBuffer() == ir.bytes;
}

ProcessResult ForeignIR::feed(const Tool &reader, Syntax wanted,
                              std::vector<std::string> arguments) const {
  if (wanted == Syntax::Generic)
    llvm::append_values(arguments, "--mlir-print-op-generic",
                        "--mlir-print-debuginfo");
  else
    llvm::append_range(arguments, reader.outputFlags());
  if (wanted == Syntax::Bytecode)
    arguments.emplace_back("--emit-bytecode");
  bool isRead = isOnDisk(*this);
  if (isRead)
    arguments.push_back(inputName);
  // Naming the frames of a crash takes seconds, and a reproducer can do it.
  return reader.run(arguments,
                    {isRead ? "" : bytes, {"LLVM_DISABLE_SYMBOLIZATION=1"}});
}

ForeignIR ForeignIR::successor(Tool &reader, Syntax wanted, StringRef output,
                               std::shared_ptr<const void> outputOwner) const {
  constexpr StringRef piped = "\"<stdin>\":";
  if (wanted == Syntax::Bytecode || inputName.empty() ||
      !output.contains(piped))
    return {wanted, &reader, output, std::move(outputOwner)};
  std::string name = "\"";
  llvm::raw_string_ostream os(name);
  llvm::printEscapedString(inputName, os);
  auto renamed = std::make_shared<std::string>(
      llvm::join(llvm::split(output, piped), name + "\":"));
  return {wanted, &reader, *renamed, renamed};
}

void Program::reportMessages(StringRef text, const ForeignIR &given) {
  ToolMessages messages(text);
  auto locate = [&](const Diagnostic &diagnostic) -> mlir::Location {
    StringRef file = diagnostic.file;
    if (file == standardInputName)
      file = given.inputName.empty() ? "<handed to the tool>"
                                     : StringRef(given.inputName);
    if (file.empty())
      return mlir::UnknownLoc::get(&mlirContext);
    return mlir::FileLineColLoc::get(&mlirContext, file, diagnostic.line,
                                     diagnostic.column);
  };
  if (given.inputName.empty() && text.contains(standardInputName)) {
    forwarder.addSource("<handed to the tool>", given.bytes);
    quotedTexts.push_back(given.owner);
  }
  for (const Diagnostic &diagnostic : messages.diagnostics) {
    using Level = mlir::DiagnosticSeverity;
    mlir::InFlightDiagnostic repeated = mlirContext.getDiagEngine().emit(
        locate(diagnostic),
        diagnostic.severity == Severity::Error     ? Level::Error
        : diagnostic.severity == Severity::Warning ? Level::Warning
                                                   : Level::Remark);
    repeated << diagnostic.message;
    for (const Diagnostic &note : diagnostic.notes)
      repeated.attachNote(locate(note)) << note.message;
  }
  llvm::errs() << messages.rest;
}

/// `ir` as the first of `readers` that can read it prints it.
FailureOr<ForeignIR> Program::reprint(const ForeignIR &ir, Syntax wanted,
                                      ArrayRef<Tool *> readers) {
  std::optional<ProcessResult> first;
  for (Tool *reader : readers) {
    ProcessResult result = ir.feed(*reader, wanted);
    StringRef output = result.output->getBuffer();
    if (std::optional<size_t> start = findModule(output);
        start && result.succeeded())
      return ir.successor(*reader, wanted, output.substr(*start),
                          result.output);
    if (!first)
      first = std::move(result);
  }
  unsigned errorsBefore = diagnostics.errorCount();
  reportMessages(first->messages->getBuffer(), ir);
  if (diagnostics.errorCount() == errorsBefore && !errorWentToVerifier)
    diagnostics.error(
        "the tool '" + readers.front()->program() + "' " +
        (first->succeeded() ? "printed no MLIR module" : first->describeEnd()) +
        " when asked to print the IR");
  return failure();
}

/// Makes `ir` the view if it is valid in `context`. Returns why it is not.
std::optional<Diagnostic> Program::tryParsing(const ForeignIR &ir,
                                              mlir::MLIRContext &context) {
  Diagnostics attempt(llvm::nulls());
  DiagnosticForwarder diversion(context, attempt);
  diversion.addSourcesOf(forwarder);
  std::string name = ir.inputName.empty() ? "<tool's output>" : ir.inputName;
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(ir.bytes, name);
  bool isText = !mlir::isBytecode(*buffer);
  if (isText)
    diversion.addSource(name, ir.bytes);
  auto text = std::make_shared<llvm::SourceMgr>();
  text->AddNewSourceBuffer(std::move(buffer), {});

  mlir::OwningOpRef<mlir::ModuleOp> view;
  if (!isText || succeeded(checkNesting(ir.bytes, name, context)))
    view = mlir::parseSourceFile<mlir::ModuleOp>(
        text, {&context, /*verifyAfterParse=*/false, &resources});
  // Without dialects, a verifier cannot tell which regions need dominance.
  if (view && (isText || succeeded(checkNesting(*view))) &&
      (&context != &mlirContext || succeeded(mlir::verify(*view)))) {
    replaceView(std::move(view));
    return std::nullopt;
  }
  return attempt.all().empty() ? Diagnostic{Severity::Error, "it is invalid"}
                               : attempt.all().front();
}

void Program::replaceView(mlir::OwningOpRef<mlir::ModuleOp> view) {
  root = std::move(view);
  noteChange();
  if (root)
    viewHash = Fingerprint::of(*root).hash;
}

LogicalResult Program::look() {
  if (root)
    return success(!isUnreadable);
  ForeignIR generic = *foreign;
  if (generic.syntax != Syntax::Generic) {
    if (!tryParsing(generic, mlirContext))
      return success();
    FailureOr<ForeignIR> printed = reprint(
        generic, Syntax::Generic,
        generic.tool ? ArrayRef(generic.tool) : ArrayRef(options.tools));
    isUnreadable = failed(printed);
    generic = printed.value_or(generic);
    foreign->tool = generic.tool;
  }
  if (!isUnreadable)
    whyNotOurs = tryParsing(generic, mlirContext);
  if (!isUnreadable && whyNotOurs) {
    if (!bareContext) {
      bareContext = std::make_unique<mlir::MLIRContext>(
          mlir::MLIRContext::Threading::DISABLED);
      bareContext->allowUnregisteredDialects();
      bareForwarder.emplace(*bareContext, diagnostics).addSourcesOf(forwarder);
    }
    if (std::optional<Diagnostic> why = tryParsing(generic, *bareContext)) {
      diagnostics
          .error("cannot read what the tool '" + generic.tool->program() +
                 "' has printed")
          .note("line " + Twine(why->line) + ": " + why->message);
      isUnreadable = true;
    }
  }
  if (isUnreadable)
    replaceView(mlir::ModuleOp::create(mlir::UnknownLoc::get(&mlirContext)));
  return success(!isUnreadable);
}

LogicalResult Program::takeOver() {
  if (failed(look()))
    return failure();
  if (root->getContext() == &mlirContext) {
    foreign.reset();
    return success();
  }
  Diagnostic error{Severity::Error,
                   "the IR cannot be taken over from the tool, because it is "
                   "not valid in MLIR 22"};
  error.notes.push_back(*whyNotOurs);
  error.notes.back().severity = Severity::Note;
  error.notes.back().notes.clear();
  diagnostics.report(std::move(error));
  return failure();
}

const ForeignIR *Program::foreignIR() {
  if (foreign && root && Fingerprint::of(*root).hash != viewHash)
    foreign.reset();
  return foreign ? &*foreign : nullptr;
}

ForeignIR Program::handOver() {
  if (const ForeignIR *text = foreignIR())
    return *text;
  // An older tool refuses custom syntax that it doesn't know, but it might
  // drop an unknown property of the generic form in silence.
  auto text = std::make_shared<std::string>();
  llvm::raw_string_ostream os(*text);
  printWhole(os, /*withLocations=*/true);
  return {Syntax::Given, nullptr, *text, text};
}

void Program::receive(ForeignIR ir, bool isUnchanged) {
  const ForeignIR *before = foreignIR();
  if (!isUnchanged && (!before || before->bytes.rtrim() != ir.bytes.rtrim()))
    replaceView(nullptr);
  else if (root && !before)
    viewHash = Fingerprint::of(*root).hash;
  foreign = std::move(ir);
}

/// Lets the tool print the IR, if it is a tool's.
bool Program::printInTool(Syntax wanted, raw_ostream &os) {
  const ForeignIR *ir = foreignIR();
  if (!ir || !ir->tool)
    return false;
  if (FailureOr<ForeignIR> printed =
          ir->syntax == wanted ? *ir : reprint(*ir, wanted, ir->tool);
      succeeded(printed))
    os << printed->bytes;
  return true;
}
