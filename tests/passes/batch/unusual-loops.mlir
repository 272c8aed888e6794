// Loops that `canonicalize` gets wrong before any batching, so only `llvm` compiles them.
// RUN: %compare_lanes %s

// The distance between the bounds doesn't fit in a signed byte.
// LANES: %upper = 100, -100, 27, -128
func.func @for_wide_range(%t: tensor<2xf64>, %upper: i8) -> tensor<2xf64> {
  %lower = arith.constant -120 : i8
  %step = arith.constant 20 : i8
  %0 = scf.for %i = %lower to %upper step %step iter_args(%a = %t) -> tensor<2xf64> : i8 {
    %next = arith.addf %a, %t : tensor<2xf64>
    scf.yield %next : tensor<2xf64>
  }
  return %0 : tensor<2xf64>
}

// The shape changes from one iteration to the next, but alike in all lanes.
func.func @growing(%t: tensor<?xf64>) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %t) -> tensor<?xf64> {
    %next = tensor.concat dim(0) %a, %t : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
    scf.yield %next : tensor<?xf64>
  }
  return %0 : tensor<?xf64>
}
