#ifndef PIPELINE_RUN_CORE_SUPPORT_LLVM_H
#define PIPELINE_RUN_CORE_SUPPORT_LLVM_H

// The vocabulary types of LLVM and MLIR, usable without their namespaces.

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"

namespace pipeline_run {

using llvm::ArrayRef;
using llvm::failed;
using llvm::failure;
using llvm::FailureOr;
using llvm::function_ref;
using llvm::LogicalResult;
using llvm::raw_ostream;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::succeeded;
using llvm::success;
using llvm::Twine;

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_LLVM_H
