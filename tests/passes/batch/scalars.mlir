// RUN: %compare_lanes %s

func.func @arithmetic(%x: f64, %n: i32) -> (f64, i1, index) {
  %c = arith.constant 2.5 : f64
  %0 = arith.mulf %x, %c : f64
  %1 = arith.sitofp %n : i32 to f64
  %2 = arith.cmpf olt, %0, %1 : f64
  %3 = arith.select %2, %0, %1 : f64
  %4 = arith.index_cast %n : i32 to index
  return %3, %2, %4 : f64, i1, index
}

func.func @math(%x: f32, %y: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.powf %0, %y : f32
  %2 = math.fma %1, %x, %y : f32
  return %2 : f32
}

func.func @complex(%z: complex<f64>, %x: f64) -> (complex<f64>, f64) {
  %0 = complex.create %x, %x : complex<f64>
  %1 = complex.mul %z, %0 : complex<f64>
  %2 = complex.abs %1 : complex<f64>
  return %1, %2 : complex<f64>, f64
}

func.func @indices(%i: index, %j: index) -> (index, index) {
  %0 = index.add %i, %j
  %1 = affine.apply affine_map<(d0)[s0] -> (d0 * 3 + s0)>(%0)[%j]
  %2 = affine.min affine_map<(d0) -> (d0, 4)>(%1)
  return %1, %2 : index, index
}

func.func @constants(%x: tensor<3xf64>) -> (f64, tensor<2xf64>, tensor<2xi32>, tensor<3xf64>, tensor<3xf64>) {
  %scalar = arith.constant 7.0 : f64
  %splat = arith.constant dense<1.5> : tensor<2xf64>
  %integers = arith.constant dense<[4, 5]> : tensor<2xi32>
  %table = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %0 = arith.mulf %x, %table : tensor<3xf64>
  return %scalar, %splat, %integers, %0, %x : f64, tensor<2xf64>, tensor<2xi32>, tensor<3xf64>, tensor<3xf64>
}

func.func @no_arguments() -> f64 {
  %0 = arith.constant 7.0 : f64
  return %0 : f64
}

func.func @on_tensors(%x: tensor<2x?xf64>, %y: tensor<2x?xf64>) -> (tensor<2x?xf32>, tensor<2x?xi1>) {
  %0 = math.sin %x : tensor<2x?xf64>
  %1 = arith.cmpf ogt, %0, %y : tensor<2x?xf64>
  %2 = arith.select %1, %0, %y : tensor<2x?xi1>, tensor<2x?xf64>
  %3 = arith.truncf %2 : tensor<2x?xf64> to tensor<2x?xf32>
  return %3, %1 : tensor<2x?xf32>, tensor<2x?xi1>
}

func.func @two_results(%a: tensor<3xi32>, %b: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %low, %high = arith.mulsi_extended %a, %b : tensor<3xi32>
  return %low, %high : tensor<3xi32>, tensor<3xi32>
}

func.func @select_tensor(%c: i1, %x: tensor<?xf64>) -> tensor<?xf64> {
  %negated = arith.negf %x : tensor<?xf64>
  %0 = arith.select %c, %x, %negated : tensor<?xf64>
  return %0 : tensor<?xf64>
}

func.func @assertion(%n: i32) -> i32 {
  %limit = arith.constant 3 : i32
  %ok = arith.cmpi slt, %n, %limit : i32
  cf.assert %ok, "too large"
  %0 = arith.subi %limit, %n : i32
  return %0 : i32
}
