// Turns tensors into buffers. An op that updates a tensor overwrites its buffer
// if it is proved that nothing reads the old contents, and a copy otherwise.
//
//   %b = tensor.insert %x into %a[0]        %b = memref.alloc()
//   %c = tensor.insert %y into %b[1]   =>   memref.copy %a, %b
//   use(%a, %c)                             memref.store %x, %b[0]
//                                           memref.store %y, %b[1]
//                                           use(%a, %b)
//
// 1. Prepare.h restates a few ops in terms of others.
// 2. analysis/ goes through each function once, callees first, and decides
//    which tensors to copy.
// 3. rewrite/ inserts those copies. After that each tensor simply names a
//    buffer, and each op is replaced through its `BufferizableOpInterface`.
//
// One-Shot Bufferize has the same plan. Its analysis is not used, because it
// misses some conflicts, and takes time that is quadratic or worse.

#include "passes/Registration.h"
#include "passes/bufferize/Prepare.h"
#include "passes/bufferize/analysis/InPlace.h"
#include "passes/bufferize/rewrite/Constants.h"
#include "passes/bufferize/rewrite/Rewrite.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Threading.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run {
namespace bufferize {

#define GEN_PASS_DECL
#define GEN_PASS_DEF_BUFFERIZETENSORSPASS
#define GEN_PASS_REGISTRATION
#include "passes/bufferize/Passes.h.inc"

static LogicalResult bufferizeModule(ModuleOp module) {
  prepare(module);
  CallAnalysis calls(module);
  FailureOr<Copies> copies = decideCopies(module, calls);
  if (failed(copies) || failed(insertCopies(*copies)))
    return failure();
  replaceConstantsWithGlobals(module);

  // A call is rewritten to fit its callee, so all signatures come first.
  module.walk(rewriteSignature);
  if (failed(rewriteBody(module, calls)))
    return failure();
  return failableParallelForEach(module.getContext(), calls.getCalleesFirst(),
                                 [&](FunctionOpInterface function) {
                                   return rewriteBody(function, calls);
                                 });
}

namespace {
struct BufferizeTensorsPass
    : impl::BufferizeTensorsPassBase<BufferizeTensorsPass> {
  void runOnOperation() override {
    if (failed(bufferizeModule(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace bufferize

void registerBufferize(DialectRegistry &) {
  bufferize::registerBufferizePasses();
}

} // namespace pipeline_run
