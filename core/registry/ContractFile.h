#ifndef PIPELINE_RUN_CORE_REGISTRY_CONTRACTFILE_H
#define PIPELINE_RUN_CORE_REGISTRY_CONTRACTFILE_H

#include "core/recipe/Node.h"

namespace pipeline_run {

/// The value of the one `name: contract` entry in `text`, a part of a built-in
/// file. It has no places and knows no aliases.
///
/// It uses LLVM's YAML parser. With yaml-cpp, the contracts would take as long
/// as all the rest of a short run; docs/architecture.md has the figures.
Node parseBuiltInContract(StringRef text);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REGISTRY_CONTRACTFILE_H
