#ifndef PIPELINE_RUN_PASSES_REMATERIALIZE_REMATERIALIZE_H
#define PIPELINE_RUN_PASSES_REMATERIALIZE_REMATERIALIZE_H

#include "mlir/IR/Operation.h"

namespace pipeline_run::rematerialize {

enum class Policy { Memory, Speed, EveryLegalPair };

struct Settings {
  /// The name that remarks go by.
  llvm::StringRef pass;
  llvm::ArrayRef<std::string> within;
  unsigned budget;
  Policy policy;
};

/// Fuses the elementwise producers in `function` into their consumers.
void fuseIntoConsumers(mlir::Operation *function, const Settings &settings);

} // namespace pipeline_run::rematerialize

#endif // PIPELINE_RUN_PASSES_REMATERIALIZE_REMATERIALIZE_H
