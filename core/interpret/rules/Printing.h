#ifndef PIPELINE_RUN_CORE_INTERPRET_RULES_PRINTING_H
#define PIPELINE_RUN_CORE_INTERPRET_RULES_PRINTING_H

// Writes to standard output what MLIR's runner libraries would.

#include "core/interpret/Evaluation.h"

namespace pipeline_run::interpret {

/// A scalar or a vector, as `vector.print` shows it.
void printValue(const Evaluation &e, const Datum &datum,
                const Element &element);

/// Does the call `e` if `name` is one of the runner's printing functions.
bool callPrinter(const Evaluation &e, StringRef name);

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_RULES_PRINTING_H
