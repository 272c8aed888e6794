// ONLY READ BY: print-ir, print-op-stats, view-op-graph, transform-preload-library
func.func @f() {
  return
}
// -----
// PASSES: inline, symbol-dce, symbol-privatize, duplicate-function-elimination, remove-dead-values
// PASSES: composite-fixed-point-pass{name=tidy pipeline=canonicalize}, snapshot-op-locations{filename=/dev/null}
func.func private @unused(%x: i32) -> i32 {
  return %x : i32
}
func.func private @same(%x: i32) -> i32 {
  return %x : i32
}
func.func @f(%x: i32) -> i32 {
  %dead = arith.addi %x, %x : i32
  %r = call @same(%x) : (i32) -> i32
  return %r : i32
}
// -----
// PASSES: topological-sort
%sum = arith.addi %one, %one : i32
%one = arith.constant 1 : i32
// -----
// PASSES: transform-interpreter
module attributes {transform.with_named_sequence} {
  func.func @f(%x: i32) -> (i32, i32) {
    %a = arith.addi %x, %x : i32
    %b = arith.addi %x, %x : i32
    return %a, %b : i32, i32
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_cse to %f : !transform.any_op
    transform.yield
  }
}
