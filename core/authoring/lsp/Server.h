#ifndef PIPELINE_RUN_CORE_AUTHORING_LSP_SERVER_H
#define PIPELINE_RUN_CORE_AUTHORING_LSP_SERVER_H

#include "core/authoring/Draft.h"

#include <cstdio>

namespace pipeline_run {

/// Speaks the Language Server Protocol until the client ends it. Succeeds if
/// the client has asked for a shutdown first, as the protocol says.
LogicalResult serveLanguage(std::FILE *in, raw_ostream &out,
                            const DraftContext &context,
                            const ProgramOptions &program);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_LSP_SERVER_H
