// RUN: %compare_lanes %s

#vector = affine_map<(i) -> (i)>

func.func @matmul(%a: tensor<2x3xf64>, %b: tensor<3x2xf64>, %c: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf64>, tensor<3x2xf64>) outs(%c : tensor<2x2xf64>) -> tensor<2x2xf64>
  return %0 : tensor<2x2xf64>
}

func.func @matmul_variants(%a: tensor<2x2xi8>) -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %zero = arith.constant dense<0> : tensor<2x2xi32>
  %one = arith.constant dense<1> : tensor<2x2xi8>
  %b = arith.subi %a, %one : tensor<2x2xi8>
  %0 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %b : tensor<2x2xi8>, tensor<2x2xi8>) outs(%zero : tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<2x2xi8>, tensor<2x2xi8>) outs(%zero : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %0, %1 : tensor<2x2xi32>, tensor<2x2xi32>
}

func.func @contractions(%a: tensor<?x?xf64>, %v: tensor<?xf64>) -> (tensor<?xf64>, tensor<f64>) {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %0 = linalg.matvec ins(%a, %v : tensor<?x?xf64>, tensor<?xf64>) outs(%v : tensor<?xf64>) -> tensor<?xf64>
  %1 = linalg.dot ins(%0, %v : tensor<?xf64>, tensor<?xf64>) outs(%zero : tensor<f64>) -> tensor<f64>
  return %0, %1 : tensor<?xf64>, tensor<f64>
}

func.func @windows(%image: tensor<1x7x1xf64>, %filter: tensor<2x1x2xf64>) -> tensor<1x2x2xf64> {
  %zero = arith.constant dense<0.0> : tensor<1x3x2xf64>
  %low = arith.constant dense<-100.0> : tensor<1x2x2xf64>
  %window = tensor.empty() : tensor<2xf64>
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<2> : vector<1xi64>, dilations = dense<2> : vector<1xi64>}
      ins(%image, %filter : tensor<1x7x1xf64>, tensor<2x1x2xf64>) outs(%zero : tensor<1x3x2xf64>) -> tensor<1x3x2xf64>
  %1 = linalg.pooling_nwc_max ins(%0, %window : tensor<1x3x2xf64>, tensor<2xf64>) outs(%low : tensor<1x2x2xf64>) -> tensor<1x2x2xf64>
  return %1 : tensor<1x2x2xf64>
}

func.func @named(%x: f64, %v: tensor<3xf64>) -> (tensor<3x2xf64>, tensor<2xf64>) {
  %wide = tensor.empty() : tensor<2x3xf64>
  %tall = tensor.empty() : tensor<3x2xf64>
  %pair = tensor.empty() : tensor<2xf64>
  %0 = linalg.fill ins(%x : f64) outs(%wide : tensor<2x3xf64>) -> tensor<2x3xf64>
  %1 = linalg.broadcast ins(%v : tensor<3xf64>) outs(%wide : tensor<2x3xf64>) dimensions = [0]
  %2 = linalg.map { arith.subf } ins(%0, %1 : tensor<2x3xf64>, tensor<2x3xf64>) outs(%wide : tensor<2x3xf64>)
  %3 = linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(%2, %1 : tensor<2x3xf64>, tensor<2x3xf64>) outs(%0 : tensor<2x3xf64>) -> tensor<2x3xf64>
  %4 = linalg.transpose ins(%3 : tensor<2x3xf64>) outs(%tall : tensor<3x2xf64>) permutation = [1, 0]
  %5 = linalg.fill ins(%x : f64) outs(%pair : tensor<2xf64>) -> tensor<2xf64>
  %6 = linalg.reduce { arith.addf } ins(%4 : tensor<3x2xf64>) outs(%5 : tensor<2xf64>) dimensions = [0]
  return %4, %6 : tensor<3x2xf64>, tensor<2xf64>
}

func.func @argmax(%v: tensor<3xf64>) -> (tensor<f64>, tensor<index>) {
  %low = arith.constant dense<-100.0> : tensor<f64>
  %none = arith.constant dense<9> : tensor<index>
  %0:2 = linalg.generic {indexing_maps = [#vector, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%v : tensor<3xf64>) outs(%low, %none : tensor<f64>, tensor<index>) {
  ^bb0(%x: f64, %best: f64, %at: index):
    %i = linalg.index 0 : index
    %better = arith.cmpf ogt, %x, %best : f64
    %next:2 = scf.if %better -> (f64, index) {
      scf.yield %x, %i : f64, index
    } else {
      scf.yield %best, %at : f64, index
    }
    linalg.yield %next#0, %next#1 : f64, index
  } -> (tensor<f64>, tensor<index>)
  return %0#0, %0#1 : tensor<f64>, tensor<index>
}

// The body uses a scalar and a tensor that are no operands.
func.func @captures(%table: tensor<?xf64>, %indices: tensor<2xindex>, %scale: f64) -> (tensor<2xf64>, tensor<2xindex>) {
  %c0 = arith.constant 0 : index
  %values = tensor.empty() : tensor<2xf64>
  %0:2 = linalg.generic {indexing_maps = [#vector, #vector, #vector], iterator_types = ["parallel"]}
      ins(%indices : tensor<2xindex>) outs(%values, %indices : tensor<2xf64>, tensor<2xindex>) {
  ^bb0(%i: index, %unused: f64, %also_unused: index):
    %element = tensor.extract %table[%i] : tensor<?xf64>
    %scaled = arith.mulf %element, %scale : f64
    %size = tensor.dim %table, %c0 : tensor<?xf64>
    linalg.yield %scaled, %size : f64, index
  } -> (tensor<2xf64>, tensor<2xindex>)
  return %0#0, %0#1 : tensor<2xf64>, tensor<2xindex>
}

// The output is never read, yet most of it survives.
func.func @diagonal(%v: tensor<2xf64>, %m: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %matrix = arith.negf %m : tensor<2x2xf64>
  %0 = linalg.generic {indexing_maps = [#vector, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%v : tensor<2xf64>) outs(%matrix : tensor<2x2xf64>) {
  ^bb0(%x: f64, %unused: f64):
    linalg.yield %x : f64
  } -> tensor<2x2xf64>
  return %0 : tensor<2x2xf64>
}

func.func @softmax(%x: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %init = tensor.empty() : tensor<2x3xf64>
  %0 = linalg.softmax dimension(0) ins(%x : tensor<2x3xf64>) outs(%init : tensor<2x3xf64>) -> tensor<2x3xf64>
  return %0 : tensor<2x3xf64>
}
