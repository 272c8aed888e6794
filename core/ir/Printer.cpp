// MLIR's printer is serial because aliases, resources and distinct attributes
// are numbered across the module. Lowered modules seldom have any, and then
// printing groups of functions as modules of their own gives the very same
// text.

#include "core/ir/Printer.h"

#include "core/ir/Parts.h"

#include "mlir/IR/Threading.h"

using namespace pipeline_run;
using mlir::ModuleOp;

static constexpr size_t childrenPerPart = 32;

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
  return rest.drop_back(2).str();
}

static LogicalResult printInParts(ModuleOp module,
                                  mlir::FallbackAsmResourceMap &resources,
                                  raw_ostream &os) {
  size_t children = llvm::range_size(module.getOps());
  SmallVector<size_t> sizes(children / childrenPerPart, childrenPerPart);
  sizes.back() += children % childrenPerPart;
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
  // Values outside functions would be numbered across the parts too.
  auto standsAlone = [](mlir::Operation &op) {
    return op.getNumResults() == 0 && op.getNumOperands() == 0;
  };
  mlir::OpPrintingFlags flags;
  bool mayHelp = module.getContext()->isMultithreadingEnabled() &&
                 llvm::hasNItemsOrMore(module.getOps(), 4 * childrenPerPart) &&
                 !flags.shouldPrintUniqueSSAIDs() &&
                 !flags.shouldPrintValueUsers() &&
                 llvm::all_of(module.getOps(), standsAlone);
  if (!mayHelp || failed(printInParts(module, resources, os)))
    printSerially(module, &resources, os);
}
