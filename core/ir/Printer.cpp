// MLIR's printer is serial because aliases, resources and distinct attributes
// are numbered across the module. Lowered modules seldom have any, and then
// printing groups of functions as modules of their own gives the very same
// text.

#include "core/ir/Printer.h"

#include "core/ir/Parts.h"

#include "mlir/IR/Threading.h"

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

static LogicalResult printInParts(ModuleOp module, ArrayRef<size_t> sizes,
                                  mlir::FallbackAsmResourceMap &resources,
                                  raw_ostream &os) {
  Parts lent(module, sizes);
  ArrayRef<ModuleOp> parts = lent.all();

  std::optional<std::string> opening = printIfSelfContained(module, &resources);
  std::vector<std::optional<std::string>> texts(parts.size());
  if (!opening ||
      failed(mlir::failableParallelForEachN(
          module.getContext(), 0, parts.size(), [&](size_t i) {
            return success((texts[i] = printIfSelfContained(parts[i], nullptr))
                               .has_value());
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
