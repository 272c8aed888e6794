// PASSES: outline-shape-computation
// IN TURN: shape-to-shape-lowering, convert-shape-to-std
func.func private @make(tensor<?xf32>) -> tensor<?xf32>
func.func @f(%t: tensor<?xf32>) -> (index, tensor<?xf32>) {
  %shape = shape.shape_of %t : tensor<?xf32> -> tensor<1xindex>
  %n = shape.num_elements %shape : tensor<1xindex> -> index
  %made = call @make(%t) : (tensor<?xf32>) -> tensor<?xf32>
  %known = shape.with_shape %made, %shape : tensor<?xf32>, tensor<1xindex>
  %r = shape.value_of %known : tensor<?xf32>
  return %n, %r : index, tensor<?xf32>
}
// -----
// PASSES: convert-shape-constraints, remove-shape-constraints
func.func @f(%a: tensor<?xindex>, %b: tensor<?xindex>) -> !shape.witness {
  %w = shape.cstr_broadcastable %a, %b : tensor<?xindex>, tensor<?xindex>
  return %w : !shape.witness
}
// -----
// PASSES: lower-quant, lower-quant-ops, strip-func-quant-types
!q = !quant.uniform<i8:f32, 0.5:1>
func.func @f(%x: tensor<4xf32>) -> tensor<4x!q> {
  %q = quant.qcast %x : tensor<4xf32> to tensor<4x!q>
  return %q : tensor<4x!q>
}
// -----
// PASSES: normalize-quant-types
!q = !quant.uniform<i8:f32:{}, {{2.0:1}}>
func.func @f(%x: tensor<2x2xf32>) -> tensor<2x2x!q> {
  %q = quant.qcast %x : tensor<2x2xf32> to tensor<2x2x!q>
  return %q : tensor<2x2x!q>
}
// -----
// PASSES: lower-ml-program, mlprogram-pipeline-globals
ml_program.global private mutable @state(dense<0.0> : tensor<4xf32>) : tensor<4xf32>
func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  ml_program.global_store @state = %t : tensor<4xf32>
  %r = ml_program.global_load @state : tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// IN TURN: sharding-propagation, shard-partition
shard.grid @line(shape = 2)
func.func @f(%t: tensor<8xf32>) -> tensor<8xf32> {
  %halves = shard.sharding @line split_axes = [[0]] : !shard.sharding
  %split = shard.shard %t to %halves : tensor<8xf32>
  %r = tosa.abs %split : (tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// PASSES: convert-shard-to-mpi
shard.grid @line(shape = 2)
func.func @f() -> index {
  %rank = shard.process_linear_index on @line : index
  return %rank : index
}
// -----
// PASSES: tosa-arith-const-to-tosa-const, tosa-convert-integer-type-to-signless
func.func @f(%t: tensor<4xui8>) -> (tensor<4xui8>, tensor<4xf32>) {
  %c = arith.constant dense<1.0> : tensor<4xf32>
  %r = tosa.identity %t : (tensor<4xui8>) -> tensor<4xui8>
  return %r, %c : tensor<4xui8>, tensor<4xf32>
}
// -----
// PASSES: tosa-narrow-f64-to-f32{aggressive-rewrite}, tosa-narrow-i64-to-i32{aggressive-rewrite}
func.func @f(%x: tensor<4xf64>, %n: tensor<4xi64>) -> (tensor<4xf64>, tensor<4xi64>) {
  %y = tosa.add %x, %x : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xf64>
  %m = tosa.add %n, %n : (tensor<4xi64>, tensor<4xi64>) -> tensor<4xi64>
  return %y, %m : tensor<4xf64>, tensor<4xi64>
}
// -----
// PASSES: convert-pdl-to-pdl-interp
pdl.pattern : benefit(1) {
  %op = pdl.operation "arith.addi"
  pdl.rewrite %op with "elsewhere"
}
