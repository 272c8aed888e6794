// RUN: %compare_lanes %s
// RUN: %compare_lanes %s --recipe cpu

func.func @extract(%t: tensor<3x2xf64>, %i: index) -> f64 {
  %c1 = arith.constant 1 : index
  %0 = tensor.extract %t[%i, %c1] : tensor<3x2xf64>
  return %0 : f64
}

func.func @insert(%x: f64, %t: tensor<2x?xf64>, %i: index) -> tensor<2x?xf64> {
  %c1 = arith.constant 1 : index
  %0 = tensor.insert %x into %t[%c1, %i] : tensor<2x?xf64>
  return %0 : tensor<2x?xf64>
}

func.func @rank_zero(%t: tensor<f64>) -> (tensor<1x1xf64>, tensor<f64>, tensor<f64>) {
  %0 = tensor.extract %t[] : tensor<f64>
  %1 = arith.negf %0 : f64
  %2 = tensor.insert %1 into %t[] : tensor<f64>
  %3 = tensor.expand_shape %2 [] output_shape [1, 1] : tensor<f64> into tensor<1x1xf64>
  %4 = tensor.collapse_shape %3 [] : tensor<1x1xf64> into tensor<f64>
  %5 = tensor.from_elements %0 : tensor<f64>
  return %3, %4, %5 : tensor<1x1xf64>, tensor<f64>, tensor<f64>
}

// LANES: %stride = 1, 2, 2, 1
func.func @extract_slice(%t: tensor<3x5xf64>, %offset: index, %stride: index) -> (tensor<2xf64>, tensor<1x2xf64>) {
  %0 = tensor.extract_slice %t[%offset, 1] [1, 2] [1, %stride] : tensor<3x5xf64> to tensor<2xf64>
  %1 = tensor.extract_slice %t[2, %offset] [1, 2] [1, 2] : tensor<3x5xf64> to tensor<1x2xf64>
  return %0, %1 : tensor<2xf64>, tensor<1x2xf64>
}

func.func @insert_slice(%part: tensor<2xf64>, %t: tensor<3x5xf64>, %offset: index) -> tensor<3x5xf64> {
  %0 = tensor.insert_slice %part into %t[%offset, %offset] [1, 2] [1, 2] : tensor<2xf64> into tensor<3x5xf64>
  return %0 : tensor<3x5xf64>
}

// SHARED: %n
// LANES: %n = 2
func.func @dynamic_slices(%t: tensor<5xf64>, %offset: index, %n: index) -> (tensor<?xf64>, tensor<5xf64>) {
  %0 = tensor.extract_slice %t[%offset] [%n] [1] : tensor<5xf64> to tensor<?xf64>
  %1 = tensor.insert_slice %0 into %t[3] [%n] [1] : tensor<?xf64> into tensor<5xf64>
  return %0, %1 : tensor<?xf64>, tensor<5xf64>
}

func.func @reshapes(%t: tensor<2x?x2xf64>) -> (tensor<?x2xf64>, tensor<?x2x2xf64>, tensor<?x4xf64>, tensor<12xf64>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %t, %c1 : tensor<2x?x2xf64>
  %0 = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x?x2xf64> into tensor<?x2xf64>
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%n, 2, 2] : tensor<?x2xf64> into tensor<?x2x2xf64>
  %shape = tensor.from_elements %n, %c4 : tensor<2xindex>
  %2 = tensor.reshape %t(%shape) : (tensor<2x?x2xf64>, tensor<2xindex>) -> tensor<?x4xf64>
  %flat = arith.constant dense<12> : tensor<1xi32>
  %3 = tensor.reshape %t(%flat) : (tensor<2x?x2xf64>, tensor<1xi32>) -> tensor<12xf64>
  return %0, %1, %2, %3 : tensor<?x2xf64>, tensor<?x2x2xf64>, tensor<?x4xf64>, tensor<12xf64>
}

func.func @pad(%t: tensor<2x?xf64>, %x: f64) -> (tensor<3x?xf64>, tensor<3x?xf64>) {
  %0 = tensor.pad %t low[1, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f64
  } : tensor<2x?xf64> to tensor<3x?xf64>
  %1 = tensor.pad %t low[0, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    %int = arith.index_cast %j : index to i64
    %column = arith.sitofp %int : i64 to f64
    tensor.yield %column : f64
  } : tensor<2x?xf64> to tensor<3x?xf64>
  return %0, %1 : tensor<3x?xf64>, tensor<3x?xf64>
}

func.func @shift(%t: tensor<2xf64>, %low: index) -> tensor<4xf64> {
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f64
  %high = arith.subi %c2, %low : index
  %0 = tensor.pad %t low[%low] high[%high] {
  ^bb0(%i: index):
    tensor.yield %zero : f64
  } : tensor<2xf64> to tensor<4xf64>
  return %0 : tensor<4xf64>
}

func.func @concat(%a: tensor<2x1xf64>, %b: tensor<2x?xf64>) -> tensor<2x?xf64> {
  %0 = tensor.concat dim(1) %a, %b, %a : (tensor<2x1xf64>, tensor<2x?xf64>, tensor<2x1xf64>) -> tensor<2x?xf64>
  return %0 : tensor<2x?xf64>
}

func.func @generate(%t: tensor<?xindex>, %k: index) -> tensor<2x?xindex> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xindex>
  %0 = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %element = tensor.extract %t[%j] : tensor<?xindex>
    %step = arith.muli %i, %k : index
    %sum = arith.addi %element, %step : index
    tensor.yield %sum : index
  } : tensor<2x?xindex>
  return %0 : tensor<2x?xindex>
}

func.func @from_scalars(%x: f64, %y: f64) -> (tensor<2x3xf64>, tensor<?x2xf64>) {
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f64
  %0 = tensor.from_elements %x, %y, %one, %y, %y, %x : tensor<2x3xf64>
  %1 = tensor.splat %y[%c3] : tensor<?x2xf64>
  return %0, %1 : tensor<2x3xf64>, tensor<?x2xf64>
}

func.func @queries(%t: tensor<2x?x5xf64>, %dim: index) -> (index, index) {
  %0 = tensor.dim %t, %dim : tensor<2x?x5xf64>
  %1 = tensor.rank %t : tensor<2x?x5xf64>
  return %0, %1 : index, index
}

func.func @casts(%t: tensor<2x?xf64>) -> (tensor<?x3xf64>, tensor<2x?xf64>) {
  %0 = tensor.cast %t : tensor<2x?xf64> to tensor<?x3xf64>
  %1 = bufferization.alloc_tensor() copy(%t) : tensor<2x?xf64>
  return %0, %1 : tensor<?x3xf64>, tensor<2x?xf64>
}

func.func @bitcast(%t: tensor<3xf64>) -> tensor<3xi64> {
  %0 = tensor.bitcast %t : tensor<3xf64> to tensor<3xi64>
  return %0 : tensor<3xi64>
}

func.func @affine_indices(%i: index, %j: index) -> (index, index, index, index) {
  %max = affine.max affine_map<(i, j) -> (i * 2, j + 1)>(%i, %j)
  %flat = affine.linearize_index [%i, %j] by (4, 5) : index
  %row, %column = affine.delinearize_index %flat into (10, 2) : index, index
  return %max, %flat, %row, %column : index, index, index, index
}

func.func @pad_by_constant(%t: tensor<2xf64>, %x: f64) -> tensor<?xf64> {
  %c1 = arith.constant 1 : index
  %0 = tensor.pad %t low[%c1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f64
  } : tensor<2xf64> to tensor<?xf64>
  return %0 : tensor<?xf64>
}
