#ifndef PIPELINE_RUN_CORE_REGISTRY_CONTRACTFILE_H
#define PIPELINE_RUN_CORE_REGISTRY_CONTRACTFILE_H

#include "core/recipe/Node.h"

namespace pipeline_run {

/// The value of the one `name: contract` entry in `text`, a part of a built-in
/// file. It has no places and knows no aliases.
///
/// Every run reads a dozen contracts, and with yaml-cpp that would be a quarter
/// of a short run. LLVM's parser is ten times as fast.
Node parseBuiltInContract(StringRef text);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REGISTRY_CONTRACTFILE_H
