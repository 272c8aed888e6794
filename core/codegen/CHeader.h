#ifndef PIPELINE_RUN_CORE_CODEGEN_CHEADER_H
#define PIPELINE_RUN_CORE_CODEGEN_CHEADER_H

#include "core/codegen/Exports.h"

namespace pipeline_run {

/// Prints a header, for C and C++, that declares the wrappers of `exports`.
/// Warns of each function that it has to leave out.
void printCHeader(ArrayRef<Export> exports, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CODEGEN_CHEADER_H
