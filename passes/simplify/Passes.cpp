// `canonicalize`, `cse` and `inline` for the built-in recipes. Hazards.cpp
// shows the IR that the first leaves alone, Simplify.cpp that which the second
// does, and Inline.cpp where the third stops.

#include "passes/Registration.h"
#include "passes/simplify/Inline.h"
#include "passes/simplify/Simplify.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DECL
#define GEN_PASS_DEF_SAFECANONICALIZEPASS
#define GEN_PASS_DEF_SAFECSEPASS
#define GEN_PASS_DEF_SAFEINLINEPASS
#define GEN_PASS_REGISTRATION
#include "passes/simplify/Passes.h.inc"

namespace {
struct SafeCanonicalizePass
    : impl::SafeCanonicalizePassBase<SafeCanonicalizePass> {
  LogicalResult initialize(MLIRContext *context) override {
    patterns = getCanonicalizationPatterns(context);
    return success();
  }
  void runOnOperation() override { simplifySafely(getOperation(), patterns); }

  FrozenRewritePatternSet patterns;
};

struct SafeCSEPass : impl::SafeCSEPassBase<SafeCSEPass> {
  void runOnOperation() override {
    if (!eliminateCommonSubexpressions(getOperation()))
      markAllAnalysesPreserved();
  }
};

struct SafeInlinePass : impl::SafeInlinePassBase<SafeInlinePass> {
  using Base::Base;
  void runOnOperation() override { inlineCalls(getOperation(), maxOps); }
};
} // namespace

void registerSimplify(DialectRegistry &) { registerSimplifyPasses(); }

} // namespace pipeline_run
