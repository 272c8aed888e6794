include "mlir/Pass/PassBase.td"

def SafeCanonicalizePass : Pass<"safe-canonicalize"> {
  let summary = "Canonicalize, except where upstream is known to miscompile";
  let description = [{
    Applies the same folds and patterns as `canonicalize`, but leaves alone each
    op on which one of them may change the program's result or make invalid IR.
  }];
}

def SafeCSEPass : Pass<"safe-cse"> {
  let summary = "Eliminate common subexpressions, keeping the indices of nested linalg ops apart";
  let description = [{
    `cse` takes the `linalg.index` of an inner op for that of the op around it.
  }];
}

def SafeInlinePass : Pass<"safe-inline", "::mlir::ModuleOp"> {
  let summary = "Inline calls, unless that multiplies the code or holds on to the stack";
  let description = [{
    Inlines a private function's only call, and every call of a small function.
    A function that is recursive or allocates on the stack is never inlined.
    Private functions that end up unused are erased.
  }];
  let options = [
    Option<"maxOps", "max-ops", "unsigned", "256",
           "The most ops that a function may hold if inlining makes copies of it">
  ];
}
