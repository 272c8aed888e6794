func.func @elements(%t: tensor<?xf64>, %s: f64, %i: index) -> (tensor<?xf64>, tensor<2x2xf64>) {
  %c0 = arith.constant 0 : index
  %a = tensor.extract %t[%i] : tensor<?xf64>
  %b = tensor.extract %t[%c0] : tensor<?xf64>
  %p = arith.mulf %a, %s : f64
  %u = tensor.insert %p into %t[%c0] : tensor<?xf64>
  %m = tensor.from_elements %a, %b, %p, %a : tensor<2x2xf64>
  return %u, %m : tensor<?xf64>, tensor<2x2xf64>
}

func.func @slices(%t: tensor<?x7xf64>, %n: index) -> tensor<?x7xf64> {
  %a = tensor.extract_slice %t[1, 0] [1, %n] [1, 2] : tensor<?x7xf64> to tensor<?xf64>
  %b = tensor.extract_slice %t[1, 2] [1, %n] [1, 1] : tensor<?x7xf64> to tensor<?xf64>
  %p = arith.mulf %a, %b : tensor<?xf64>
  %r = tensor.insert_slice %p into %t[0, 2] [%n, 1] [1, 1] : tensor<?xf64> into tensor<?x7xf64>
  return %r : tensor<?x7xf64>
}

func.func @reshapes(%t: tensor<?x6xf64>) -> tensor<3x8xf64> {
  %c2 = arith.constant 2 : index
  %n = arith.constant 12 : index
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x6xf64> into tensor<?xf64>
  %s = math.sin %flat : tensor<?xf64>
  %pairs = tensor.expand_shape %s [[0, 1]] output_shape [%n, 2] : tensor<?xf64> into tensor<?x2xf64>
  %static = tensor.cast %pairs : tensor<?x2xf64> to tensor<12x2xf64>
  %shape = arith.constant dense<[3, 8]> : tensor<2xi32>
  %r = tensor.reshape %static(%shape) : (tensor<12x2xf64>, tensor<2xi32>) -> tensor<3x8xf64>
  return %r : tensor<3x8xf64>
}

func.func @assembled(%t: tensor<?xf64>, %s: f64, %n: index) -> tensor<17xf64> {
  %padded = tensor.pad %t low[%n] high[1] {
  ^bb0(%i: index):
    tensor.yield %s : f64
  } : tensor<?xf64> to tensor<?xf64>
  %splat = tensor.splat %s[%n] : tensor<?xf64>
  %generated = tensor.generate {
  ^bb0(%i: index):
    %a = tensor.extract %t[%i] : tensor<?xf64>
    %p = arith.mulf %a, %s : f64
    tensor.yield %p : f64
  } : tensor<2xf64>
  %r = tensor.concat dim(0) %padded, %splat, %generated, %t : (tensor<?xf64>, tensor<?xf64>, tensor<2xf64>, tensor<?xf64>) -> tensor<17xf64>
  return %r : tensor<17xf64>
}

func.func @chosen(%a: tensor<?xf64>, %b: tensor<?xf64>, %c: i1) -> tensor<?xf64> {
  %s = math.sin %a : tensor<?xf64>
  %r = arith.select %c, %s, %b : tensor<?xf64>
  return %r : tensor<?xf64>
}

func.func @packed(%t: tensor<5x4xf64>, %s: f64) -> (tensor<3x2x2x2xf64>, tensor<5x4xf64>) {
  %e = tensor.empty() : tensor<3x2x2x2xf64>
  %p = linalg.pack %t padding_value(%s : f64) inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %e : tensor<5x4xf64> -> tensor<3x2x2x2xf64>
  %q = math.sin %p : tensor<3x2x2x2xf64>
  %u = linalg.unpack %q inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %t : tensor<3x2x2x2xf64> -> tensor<5x4xf64>
  return %q, %u : tensor<3x2x2x2xf64>, tensor<5x4xf64>
}

func.func @gather_and_scatter(%t: tensor<4x2xf64>) -> tensor<4x2xf64> {
  %from = arith.constant dense<[[3], [3]]> : tensor<2x1xi32>
  %to = arith.constant dense<[[0], [2]]> : tensor<2x1xi32>
  %rows = tensor.gather %t[%from] gather_dims([0]) : (tensor<4x2xf64>, tensor<2x1xi32>) -> tensor<2x2xf64>
  %sines = math.sin %rows : tensor<2x2xf64>
  %r = tensor.scatter %sines into %t[%to] scatter_dims([0]) unique : (tensor<2x2xf64>, tensor<4x2xf64>, tensor<2x1xi32>) -> tensor<4x2xf64>
  return %r : tensor<4x2xf64>
}

func.func @dynamic_tiles(%t: tensor<5xf64>, %s: f64, %n: index) -> tensor<2x3xf64> {
  %e = tensor.empty(%n) : tensor<2x?xf64>
  %p = linalg.pack %t padding_value(%s : f64) inner_dims_pos = [0] inner_tiles = [%n] into %e : tensor<5xf64> -> tensor<2x?xf64>
  %r = tensor.cast %p : tensor<2x?xf64> to tensor<2x3xf64>
  return %r : tensor<2x3xf64>
}
