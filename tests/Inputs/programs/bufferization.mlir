// A transfer_write inside vector.mask gives a new tensor with the live lanes replaced.
// ARGS: [1, 2, 3, 4, 5, 6, 7] ; 3
// RESULTS: [[1.0, 2.0, -1.0, -2.0, -3.0, 6.0, 7.0]]
func.func @main(%samples: tensor<7xf32>, %count: index) -> tensor<7xf32> {
  %at = arith.constant 2 : index
  %fresh = arith.constant dense<[-1.0, -2.0, -3.0, -4.0]> : vector<4xf32>
  %live = vector.create_mask %count : vector<4xi1>
  %out = vector.mask %live { vector.transfer_write %fresh, %samples[%at] : vector<4xf32>, tensor<7xf32> } : vector<4xi1> -> tensor<7xf32>
  return %out : tensor<7xf32>
}

// -----

// The last argument of a linalg.map body is the init's element, so the result is the sum of both
// tensors.
// ARGS: [1, 2, 3] ; [100, 200, 300]
// RESULTS: [[101.0, 202.0, 303.0]]
func.func @main(%delta: tensor<3xf32>, %base: tensor<3xf32>) -> tensor<3xf32> {
  %sum = linalg.map ins(%delta : tensor<3xf32>) outs(%base : tensor<3xf32>)
    (%d: f32, %old: f32) {
      %new = arith.addf %d, %old : f32
      linalg.yield %new : f32
    }
  return %sum : tensor<3xf32>
}

// -----

// Lanes that the mask operand switches off keep the constant's values.
// ARGS: 2 ; 77
// RESULTS: [[77, 77, 30, 40, 50]]
func.func @main(%count: index, %mark: i32) -> tensor<5xi32> {
  %origin = arith.constant 0 : index
  %defaults = arith.constant dense<[10, 20, 30, 40, 50]> : tensor<5xi32>
  %marks = vector.broadcast %mark : i32 to vector<5xi32>
  %live = vector.create_mask %count : vector<5xi1>
  %patched = vector.transfer_write %marks, %defaults[%origin], %live {in_bounds = [true]} : vector<5xi32>, tensor<5xi32>
  return %patched : tensor<5xi32>
}

// -----

// A transfer_write changes only the elements under the vector, so rows 1 and 2 keep the argument's
// values.
// ARGS: [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]] ; 0.5
// RESULTS: [[[0.5, 0.5, 0.5, 0.5], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0]]]
func.func @main(%grid: tensor<3x4xf32>, %level: f32) -> tensor<3x4xf32> {
  %origin = arith.constant 0 : index
  %row = vector.broadcast %level : f32 to vector<4xf32>
  %patched = vector.transfer_write %row, %grid[%origin, %origin] {in_bounds = [true]} : vector<4xf32>, tensor<3x4xf32>
  return %patched : tensor<3x4xf32>
}

// -----

// A loop yields one tensor twice, and then updates one of the two.
// ARGS: [1, 2] ; [3, 4] ; 2
// RESULTS: [[201.0, 12.0]]
func.func @main(%a: tensor<2xf64>, %b: tensor<2xf64>, %n: index) -> tensor<2xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 100.0 : f64
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (tensor<2xf64>, tensor<2xf64>) {
    %z = tensor.insert %k into %y[%c0] : tensor<2xf64>
    %e = tensor.empty() : tensor<2xf64>
    %s = linalg.add ins(%x, %z : tensor<2xf64>, tensor<2xf64>) outs(%e : tensor<2xf64>) -> tensor<2xf64>
    scf.yield %s, %s : tensor<2xf64>, tensor<2xf64>
  }
  return %r#0 : tensor<2xf64>
}

// -----

// Two results of a switch are one tensor, and only one is updated.
// ARGS: [2, 3] ; [5, 7] ; 1
// RESULTS: [[100.0, 10.0], [7.0, 10.0]]
func.func @main(%a: tensor<2xf64>, %b: tensor<2xf64>, %k: index) -> (tensor<2xf64>, tensor<2xf64>) {
  %s:2 = scf.index_switch %k -> tensor<2xf64>, tensor<2xf64>
  case 0 {
    %m = arith.mulf %a, %b : tensor<2xf64>
    %n = arith.subf %a, %b : tensor<2xf64>
    scf.yield %m, %n : tensor<2xf64>, tensor<2xf64>
  }
  default {
    %m = arith.addf %a, %b : tensor<2xf64>
    scf.yield %m, %m : tensor<2xf64>, tensor<2xf64>
  }
  %c0 = arith.constant 0 : index
  %x = arith.constant 100.0 : f64
  %r = tensor.insert %x into %s#0[%c0] : tensor<2xf64>
  return %r, %s#1 : tensor<2xf64>, tensor<2xf64>
}

// -----

// An op that writes every other element keeps the rest of its init.
// ARGS: [1, 2] ; [7, 8, 9] ; [0, 0, 0] ; true
// RESULTS: [[1.0, 8.0, 2.0]]
func.func @main(%a: tensor<2xf64>, %init: tensor<3xf64>, %other: tensor<3xf64>, %c: i1) -> tensor<3xf64> {
  %w = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i * 2)>], iterator_types = ["parallel"]} ins(%a : tensor<2xf64>) outs(%init : tensor<3xf64>) {
  ^bb0(%x: f64, %o: f64):
    linalg.yield %x : f64
  } -> tensor<3xf64>
  %r = scf.if %c -> tensor<3xf64> {
    scf.yield %w : tensor<3xf64>
  } else {
    scf.yield %other : tensor<3xf64>
  }
  return %r : tensor<3xf64>
}
