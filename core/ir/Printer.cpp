// MLIR's printer is serial because aliases, resources and distinct attributes
// are numbered across the module. Lowered modules seldom have any, and then
// printing groups of functions as modules of their own gives the very same
// text.

#include "core/ir/Printer.h"

#include "core/ir/Parts.h"
#include "core/ir/Walk.h"

#include "mlir/IR/Threading.h"
#include "llvm/ADT/SetVector.h"

using namespace pipeline_run;
using mlir::ModuleOp;

static void printSerially(ModuleOp module,
                          mlir::FallbackAsmResourceMap *resources,
                          raw_ostream &os) {
  mlir::AsmState state(module, mlir::OpPrintingFlags().assumeVerified(),
                       nullptr, resources);
  module->print(os, state);
}

/// The module's text without its closing line, if it shares nothing with
/// others.
static std::optional<std::string>
printIfSelfContained(ModuleOp module, mlir::FallbackAsmResourceMap *resources) {
  std::string text;
  llvm::raw_string_ostream os(text);
  printSerially(module, resources, os);
  StringRef rest = text;
  if (!rest.starts_with("module ") || !rest.ends_with("\n}\n") ||
      rest.contains("distinct[") || rest.contains("\n{-#"))
    return std::nullopt;
  text.resize(text.size() - 2);
  return text;
}

/// Before it prints, MLIR looks for aliases by printing everything once to
/// nowhere. Ops of the LLVM dialect print only the types and attributes that
/// they hold, so for those it is enough to try each distinct one.
static bool needsNoAliases(ModuleOp part) {
  llvm::SetVector<mlir::Attribute> held;
  llvm::DenseSet<mlir::Type> types;
  llvm::DenseSet<std::pair<mlir::OperationName, StringRef>> properties;
  mlir::Dialect *dialect = part.getContext()->getLoadedDialect("llvm");
  bool isLowered = dialect != nullptr;
  walkOps(part, [&](mlir::Operation *op) {
    isLowered &= op == part || op->getDialect() == dialect;
    if (!isLowered)
      return;
    types.insert_range(op->getResultTypes());
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        types.insert_range(block.getArgumentTypes());
    held.insert(op->getRawDictionaryAttrs());
    StringRef bytes(op->getPropertiesStorage().as<const char *>(),
                    op->getPropertiesStorageSize());
    if (!bytes.empty() && properties.insert({op->getName(), bytes}).second)
      if (mlir::Attribute all = op->getPropertiesAsAttribute())
        held.insert(all);
  });
  if (!isLowered)
    return false;
  for (mlir::Type type : types)
    held.insert(mlir::TypeAttr::get(type));
  mlir::OwningOpRef<ModuleOp> sample = ModuleOp::create(part.getLoc());
  (*sample)->setDiscardableAttr(
      "sample.held",
      mlir::ArrayAttr::get(part.getContext(), held.getArrayRef()));
  return printIfSelfContained(*sample, nullptr).has_value();
}

static std::optional<std::string> printPart(ModuleOp part) {
  mlir::OpPrintingFlags flags;
  if (flags.shouldPrintDebugInfo() || flags.shouldUseLocalScope() ||
      !needsNoAliases(part))
    return printIfSelfContained(part, nullptr);
  std::string text;
  llvm::raw_string_ostream os(text);
  part->print(os, flags.assumeVerified().useLocalScope());
  // Without the closing brace.
  text.pop_back();
  return text;
}

static LogicalResult printInParts(ModuleOp module, ArrayRef<size_t> sizes,
                                  mlir::FallbackAsmResourceMap &resources,
                                  raw_ostream &os) {
  Parts lent(module, sizes);
  ArrayRef<ModuleOp> parts = lent.all();

  std::optional<std::string> opening = printIfSelfContained(module, &resources);
  std::vector<std::optional<std::string>> texts(parts.size());
  if (!opening || failed(mlir::failableParallelForEachN(
                      module.getContext(), 0, parts.size(), [&](size_t i) {
                        texts[i] = printPart(parts[i]);
                        return success(texts[i].has_value());
                      })))
    return failure();

  os << *opening;
  for (const std::optional<std::string> &text : texts)
    os << StringRef(*text).split('\n').second;
  os << "}\n";
  return success();
}

void pipeline_run::printModule(ModuleOp module,
                               mlir::FallbackAsmResourceMap &resources,
                               raw_ostream &os) {
  SmallVector<size_t> sizes = Parts::divide(module);
  mlir::OpPrintingFlags flags;
  bool mayHelp = !sizes.empty() && !flags.shouldPrintUniqueSSAIDs() &&
                 !flags.shouldPrintValueUsers();
  if (!mayHelp || failed(printInParts(module, sizes, resources, os)))
    printSerially(module, &resources, os);
}
