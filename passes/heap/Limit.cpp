#include "passes/heap/Limit.h"

#include "passes/support/ByteSize.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace pipeline_run::heap {

FailureOr<int64_t> parseLimit(StringRef text, Location loc) {
  std::optional<double> bytes = parseSize(text);
  if (!bytes || *bytes >= 0x1p62)
    return emitError(loc) << "'max-peak-bytes' must be a size such as 4096 or "
                          << "'64 MiB', not '" << text
                          << "'; the units are B, kB, MB, GB, KiB, MiB and GiB";
  return static_cast<int64_t>(*bytes);
}

std::optional<int64_t> getLimit(func::FuncOp function) {
  auto limit = function->getAttrOfType<IntegerAttr>(limitMark);
  if (!limit || function.isDeclaration())
    return std::nullopt;
  return limit.getValue().getSExtValue();
}

SmallVector<func::FuncOp> getFunctions(Operation *root) {
  SmallVector<func::FuncOp> functions;
  root->walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
    functions.push_back(function);
    return WalkResult::skip();
  });
  return functions;
}

LogicalResult setLimits(Operation *root, StringRef text) {
  FailureOr<int64_t> limit = parseLimit(text, root->getLoc());
  if (failed(limit))
    return failure();
  for (func::FuncOp function : getFunctions(root))
    if (function.isPublic() && !function.isDeclaration())
      function->setAttr(limitMark,
                        Builder(root).getI64IntegerAttr(std::min(
                            *limit, getLimit(function).value_or(*limit))));
  return success();
}

LogicalResult checkStrategy(StringRef strategy, Location loc) {
  if (llvm::is_contained({"liveness", "ownership", "arena"}, strategy))
    return success();
  return emitError(loc) << "'strategy' must be 'liveness', 'ownership' or "
                        << "'arena', not '" << strategy << "'";
}

/// The passes of `cpu` that decide which buffers exist, and for how long. They
/// lie above this folder, so they are found by name.
static void addLowering(OpPassManager &passes, StringRef strategy) {
  auto add = [&](StringRef name, const Twine &options = "") {
    (void)PassInfo::lookup(name)->addToPipeline(
        passes, options.str(), [](const Twine &why) -> LogicalResult {
          llvm::reportFatalInternalError(why);
        });
  };
  for (StringRef name :
       {"prepare-exports", "inline-flow-dispatches", "batch", "differentiate",
        "decompose-composite-ops", "safe-elementwise-to-linalg",
        "bufferize-tensors", "safe-cse", "safe-canonicalize"})
    add(name);
  add("deallocate", "strategy=" + strategy);
  add("cpu-reuse-buffers");
}

void insertDependentDialects(DialectRegistry &registry) {
  OpPassManager passes(ModuleOp::getOperationName(),
                       OpPassManager::Nesting::Implicit);
  // Upstream's pipeline, which this strategy runs, needs the most dialects.
  addLowering(passes, "ownership");
  passes.getDependentDialects(registry);
}

OwningOpRef<ModuleOp> lowerToBuffers(ModuleOp module, StringRef strategy) {
  // The real lowering will repeat any warning.
  ScopedDiagnosticHandler quiet(module.getContext(), [](Diagnostic &said) {
    if (said.getSeverity() != DiagnosticSeverity::Error)
      return success();
    said.attachNote() << "while lowering a copy of the module to find its peak "
                         "heap; 'lower-to: linalg' should come first";
    return failure();
  });
  OwningOpRef<ModuleOp> copy = module.clone();
  PassManager passes(module.getContext(), ModuleOp::getOperationName(),
                     OpPassManager::Nesting::Implicit);
  passes.enableVerifier(false);
  addLowering(passes, strategy);
  if (failed(passes.run(*copy)))
    return {};
  return copy;
}

FailureOr<Peak> measurePeak(ModuleOp module, StringRef name,
                            StringRef strategy) {
  OwningOpRef<ModuleOp> lowered = lowerToBuffers(module, strategy);
  if (!lowered)
    return failure();
  return findPeak(lowered->lookupSymbol<func::FuncOp>(name));
}

InFlightDiagnostic emitOverLimit(func::FuncOp function, const Peak &peak,
                                 int64_t limit) {
  constexpr size_t mostListed = 6;
  InFlightDiagnostic error = emitError(function.getLoc());
  error << "cannot keep the heap of '" << function.getName() << "' within "
        << limit << " bytes ('max-peak-bytes'): ";
  if (!peak.whyUnbounded.empty()) {
    error << "its peak is not known before it runs; make shapes and trip "
             "counts static";
    error.attachNote(peak.loc) << peak.whyUnbounded;
    return error;
  }
  error << "the least peak found is " << peak.bytes << " bytes";
  error.attachNote(peak.loc) << "the peak is reached here";
  int64_t rest = peak.bytes;
  for (auto [loc, bytes] : ArrayRef(peak.holders).take_front(mostListed)) {
    error.attachNote(loc) << bytes
                          << " bytes that were allocated here are alive";
    rest -= bytes;
  }
  if (peak.holders.size() > mostListed)
    error.attachNote(function.getLoc())
        << rest << " bytes from " << peak.holders.size() - mostListed
        << " other places are alive";
  return error;
}

} // namespace pipeline_run::heap
