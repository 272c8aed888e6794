#include "cli/MLIRFlags.h"

#include "core/support/Text.h"

#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CommandLine.h"

using namespace pipeline_run;
namespace cl = llvm::cl;

static bool isShared(StringRef name) {
  return name.starts_with("mlir-print-") || name.starts_with("mlir-elide-") ||
         llvm::is_contained({"mlir-pretty-debuginfo",
                             "mlir-use-nameloc-as-prefix",
                             "mlir-disable-threading"},
                            name);
}

static LogicalResult reportUnknownFlag(StringRef name,
                                       Diagnostics &diagnostics) {
  std::vector<std::string> known;
  for (const auto &option : cl::getRegisteredOptions())
    if (isShared(option.second->ArgStr))
      known.push_back(("--" + option.second->ArgStr).str());
  llvm::sort(known);
  return diagnostics.error("unknown flag '--" + name + "'")
      .note(name.starts_with("mlir-timing")
                ? "use --timing"
                : didYouMean(("--" + name).str(), known));
}

LogicalResult pipeline_run::applyMLIRFlags(std::vector<std::string> &arguments,
                                           CommonFlags &flags,
                                           Diagnostics &diagnostics) {
  std::vector<std::string> others;
  for (size_t i = 0; i < arguments.size(); ++i) {
    StringRef flag = arguments[i];
    if (!flag.starts_with("--mlir-") && !flag.starts_with("-mlir-")) {
      // lit tests commonly write mlir-opt's flags with one dash.
      bool lacksDash =
          llvm::is_contained({"-split-input-file", "-verify-diagnostics",
                              "-allow-unregistered-dialect"},
                             flag.split('=').first);
      others.push_back((lacksDash ? "-" : "") + arguments[i]);
      continue;
    }
    mlir::registerAsmPrinterCLOptions();
    mlir::registerMLIRContextCLOptions();
    mlir::registerPassManagerCLOptions();

    auto [name, value] = flag.ltrim('-').split('=');
    cl::Option *option =
        isShared(name) ? cl::getRegisteredOptions().lookup(name) : nullptr;
    if (!option)
      return reportUnknownFlag(name, diagnostics);
    if (!flag.contains('=') &&
        option->getValueExpectedFlag() == cl::ValueRequired &&
        i + 1 < arguments.size())
      value = arguments[++i];
    if (cl::ProvidePositionalOption(option, value, 0))
      return diagnostics.error("invalid value for '--" + name + "'");

    flags.session.mlirFlags.push_back(
        ("--" + name + (value.empty() ? "" : "=") + value).str());
    flags.printIR |= name.starts_with("mlir-print-ir-");
    if (name == "mlir-disable-threading" ||
        name == "mlir-print-ir-module-scope")
      others.insert(others.end(), {"-j", "1"});
  }
  arguments = std::move(others);
  return success();
}
