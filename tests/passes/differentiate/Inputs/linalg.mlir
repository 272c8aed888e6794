#i = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
#all = affine_map<(i, j) -> ()>

func.func @matmul(%a: tensor<?x3xf64>, %b: tensor<3x?xf64>, %c: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %r = linalg.matmul ins(%a, %b : tensor<?x3xf64>, tensor<3x?xf64>) outs(%c : tensor<?x?xf64>) -> tensor<?x?xf64>
  return %r : tensor<?x?xf64>
}

func.func @one_operand_thrice(%a: tensor<3x3xf64>) -> tensor<3x3xf64> {
  %r = linalg.matmul ins(%a, %a : tensor<3x3xf64>, tensor<3x3xf64>) outs(%a : tensor<3x3xf64>) -> tensor<3x3xf64>
  return %r : tensor<3x3xf64>
}

func.func @complex_dot(%a: tensor<3xcomplex<f64>>, %b: tensor<3xcomplex<f64>>, %c: tensor<complex<f64>>) -> tensor<complex<f64>> {
  %r = linalg.dot ins(%a, %b : tensor<3xcomplex<f64>>, tensor<3xcomplex<f64>>) outs(%c : tensor<complex<f64>>) -> tensor<complex<f64>>
  return %r : tensor<complex<f64>>
}

func.func @named(%x: tensor<2x3xf64>, %v: tensor<3xf64>, %s: f64) -> tensor<2xf64> {
  %e = tensor.empty() : tensor<3x2xf64>
  %t = linalg.transpose ins(%x : tensor<2x3xf64>) outs(%e : tensor<3x2xf64>) permutation = [1, 0]
  %b = linalg.broadcast ins(%v : tensor<3xf64>) outs(%e : tensor<3x2xf64>) dimensions = [1]
  %d = linalg.div ins(%t, %b : tensor<3x2xf64>, tensor<3x2xf64>) outs(%e : tensor<3x2xf64>) -> tensor<3x2xf64>
  %m = linalg.map { arith.mulf } ins(%d, %t : tensor<3x2xf64>, tensor<3x2xf64>) outs(%e : tensor<3x2xf64>)
  %h = linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(%m : tensor<3x2xf64>) outs(%e : tensor<3x2xf64>) -> tensor<3x2xf64>
  %c = linalg.copy ins(%h : tensor<3x2xf64>) outs(%b : tensor<3x2xf64>) -> tensor<3x2xf64>
  %e2 = tensor.empty() : tensor<2xf64>
  %f = linalg.fill ins(%s : f64) outs(%e2 : tensor<2xf64>) -> tensor<2xf64>
  %r = linalg.reduce { arith.addf } ins(%c : tensor<3x2xf64>) outs(%f : tensor<2xf64>) dimensions = [0]
  return %r : tensor<2xf64>
}

func.func @broadcasts(%x: tensor<?xf64>, %y: tensor<1x3xf64>, %s: f64, %t: f64, %o: tensor<3x?xf64>) -> tensor<3x?xf64> {
  %r = linalg.generic {indexing_maps = [#row, affine_map<(i, j) -> (0, j)>, #all, #ji], iterator_types = ["parallel", "parallel"]}
      ins(%x, %y, %s : tensor<?xf64>, tensor<1x3xf64>, f64) outs(%o : tensor<3x?xf64>) {
  ^bb0(%a: f64, %b: f64, %c: f64, %old: f64):
    %0 = math.fma %a, %b, %c : f64
    %1 = arith.mulf %0, %t : f64
    %2 = math.sin %old : f64
    %3 = arith.mulf %1, %2 : f64
    %4 = math.exp %3 : f64
    linalg.yield %4 : f64
  } -> tensor<3x?xf64>
  return %r : tensor<3x?xf64>
}

func.func @diagonals(%x: tensor<3x3xf64>, %o: tensor<3x3xf64>) -> tensor<3x3xf64> {
  %e = tensor.empty() : tensor<3xf64>
  %d = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, 2 - i)>, #i], iterator_types = ["parallel"]}
      ins(%x, %x : tensor<3x3xf64>, tensor<3x3xf64>) outs(%e : tensor<3xf64>) {
  ^bb0(%a: f64, %b: f64, %old: f64):
    %0 = arith.mulf %a, %b : f64
    linalg.yield %0 : f64
  } -> tensor<3xf64>
  %r = linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%d : tensor<3xf64>) outs(%o : tensor<3x3xf64>) {
  ^bb0(%a: f64, %old: f64):
    %0 = arith.mulf %a, %old : f64
    linalg.yield %0 : f64
  } -> tensor<3x3xf64>
  return %r : tensor<3x3xf64>
}

func.func @several_results(%x: tensor<2x3xf64>, %y: tensor<2x3xf64>, %o: tensor<2xf64>, %p: tensor<3xf64>) -> (tensor<2x3xf64>, tensor<2xf64>, tensor<3xf64>) {
  %r:3 = linalg.generic {indexing_maps = [#ij, #ij, #ij, #row, #column], iterator_types = ["reduction", "reduction"]}
      ins(%x, %y : tensor<2x3xf64>, tensor<2x3xf64>) outs(%x, %o, %p : tensor<2x3xf64>, tensor<2xf64>, tensor<3xf64>) {
  ^bb0(%a: f64, %b: f64, %old: f64, %sum: f64, %best: f64):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to i64
    %w = arith.sitofp %n : i64 to f64
    %0 = math.fma %a, %w, %b : f64
    %1 = arith.subf %sum, %0 : f64
    %2 = math.fma %a, %b, %1 : f64
    %3 = arith.maximumf %best, %0 : f64
    linalg.yield %0, %2, %3 : f64, f64, f64
  } -> (tensor<2x3xf64>, tensor<2xf64>, tensor<3xf64>)
  return %r#0, %r#1, %r#2 : tensor<2x3xf64>, tensor<2xf64>, tensor<3xf64>
}

func.func @extrema(%x: tensor<?x2x?xf64>, %o: tensor<2xf64>, %y: tensor<5x2xf64>, %p: tensor<5xf64>) -> (tensor<2xf64>, tensor<2xf64>, tensor<5xf64>, tensor<5xf64>) {
  %0 = linalg.reduce { arith.maximumf } ins(%x : tensor<?x2x?xf64>) outs(%o : tensor<2xf64>) dimensions = [0, 2]
  %1 = linalg.reduce { arith.minimumf } ins(%x : tensor<?x2x?xf64>) outs(%o : tensor<2xf64>) dimensions = [0, 2]
  %2 = linalg.reduce { arith.maxnumf } ins(%y : tensor<5x2xf64>) outs(%p : tensor<5xf64>) dimensions = [1]
  %3 = linalg.reduce { arith.minnumf } ins(%y : tensor<5x2xf64>) outs(%p : tensor<5xf64>) dimensions = [1]
  return %0, %1, %2, %3 : tensor<2xf64>, tensor<2xf64>, tensor<5xf64>, tensor<5xf64>
}

func.func @argmax(%x: tensor<5xf64>, %o: tensor<f64>, %k: tensor<i64>) -> (tensor<f64>, tensor<i64>) {
  %r:2 = linalg.generic {indexing_maps = [#i, #none, #none], iterator_types = ["reduction"]}
      ins(%x : tensor<5xf64>) outs(%o, %k : tensor<f64>, tensor<i64>) {
  ^bb0(%a: f64, %best: f64, %at: i64):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i64
    %wins = arith.cmpf ogt, %a, %best : f64
    %0 = arith.select %wins, %a, %best : f64
    %1 = arith.select %wins, %n, %at : i64
    linalg.yield %0, %1 : f64, i64
  } -> (tensor<f64>, tensor<i64>)
  return %r#0, %r#1 : tensor<f64>, tensor<i64>
}

func.func @product(%x: tensor<?x3xf64>, %o: tensor<?xf64>) -> tensor<?xf64> {
  %r = linalg.reduce { arith.mulf } ins(%x : tensor<?x3xf64>) outs(%o : tensor<?xf64>) dimensions = [1]
  return %r : tensor<?xf64>
}

func.func @horner(%c: tensor<2x3xf64>, %x: f64, %o: tensor<f64>) -> tensor<f64> {
  %r = linalg.generic {indexing_maps = [#ji, #all], iterator_types = ["reduction", "reduction"]}
      ins(%c : tensor<2x3xf64>) outs(%o : tensor<f64>) {
  ^bb0(%a: f64, %sum: f64):
    %0 = math.fma %sum, %x, %a : f64
    linalg.yield %0 : f64
  } -> tensor<f64>
  return %r : tensor<f64>
}

// The sum is needed only as a running value.
func.func @prefix_sums(%x: tensor<4xf64>, %o: tensor<f64>) -> tensor<4xf64> {
  %e = tensor.empty() : tensor<4xf64>
  %r:2 = linalg.generic {indexing_maps = [#i, #none, #i], iterator_types = ["reduction"]}
      ins(%x : tensor<4xf64>) outs(%o, %e : tensor<f64>, tensor<4xf64>) {
  ^bb0(%a: f64, %sum: f64, %old: f64):
    %0 = arith.addf %sum, %a : f64
    linalg.yield %0, %0 : f64, f64
  } -> (tensor<f64>, tensor<4xf64>)
  return %r#1 : tensor<4xf64>
}

func.func @gather(%table: tensor<3xf64>, %w: tensor<5xf64>) -> tensor<5xf64> {
  %rows = arith.constant dense<[2, 0, 2, 2, 0]> : tensor<5xindex>
  %r = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
      ins(%rows : tensor<5xindex>) outs(%w : tensor<5xf64>) {
  ^bb0(%row: index, %old: f64):
    %0 = tensor.extract %table[%row] : tensor<3xf64>
    %1 = arith.mulf %0, %old : f64
    linalg.yield %1 : f64
  } -> tensor<5xf64>
  return %r : tensor<5xf64>
}

func.func @branch_in_body(%x: tensor<6xf64>) -> tensor<6xf64> {
  %half = arith.constant 0.55 : f64
  %r = linalg.generic {indexing_maps = [#i], iterator_types = ["parallel"]} outs(%x : tensor<6xf64>) {
  ^bb0(%a: f64):
    %small = arith.cmpf olt, %a, %half : f64
    %0 = scf.if %small -> f64 {
      %1 = math.sin %a : f64
      scf.yield %1 : f64
    } else {
      scf.yield %half : f64
    }
    linalg.yield %0 : f64
  } -> tensor<6xf64>
  return %r : tensor<6xf64>
}

func.func @convolution(%x: tensor<?x8x5x2xf64>, %w: tensor<3x2x2x3xf64>, %o: tensor<?x3x4x3xf64>) -> tensor<?x3x4x3xf64> {
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<[2, 1]> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%x, %w : tensor<?x8x5x2xf64>, tensor<3x2x2x3xf64>) outs(%o : tensor<?x3x4x3xf64>) -> tensor<?x3x4x3xf64>
  return %r : tensor<?x3x4x3xf64>
}

func.func @strided_convolution(%x: tensor<1x2x10xf64>, %w: tensor<3x2x3xf64>, %o: tensor<1x3x3xf64>) -> tensor<1x3x3xf64> {
  %r = linalg.conv_1d_ncw_fcw {dilations = dense<2> : vector<1xi64>, strides = dense<2> : vector<1xi64>}
      ins(%x, %w : tensor<1x2x10xf64>, tensor<3x2x3xf64>) outs(%o : tensor<1x3x3xf64>) -> tensor<1x3x3xf64>
  return %r : tensor<1x3x3xf64>
}

func.func @depthwise_convolution(%x: tensor<1x7x2xf64>, %w: tensor<?x2xf64>, %o: tensor<1x?x2xf64>) -> tensor<1x?x2xf64> {
  %r = linalg.depthwise_conv_1d_nwc_wc {dilations = dense<1> : vector<1xi64>, strides = dense<1> : vector<1xi64>}
      ins(%x, %w : tensor<1x7x2xf64>, tensor<?x2xf64>) outs(%o : tensor<1x?x2xf64>) -> tensor<1x?x2xf64>
  return %r : tensor<1x?x2xf64>
}

func.func @pooling(%x: tensor<1x5x?x2xf64>, %o: tensor<1x2x2x2xf64>) -> (tensor<1x2x2x2xf64>, tensor<1x2x2x2xf64>, tensor<1x2x2x2xf64>, tensor<1x2x2x2xf64>) {
  %k = tensor.empty() : tensor<2x2xf64>
  %0 = linalg.pooling_nhwc_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
      ins(%x, %k : tensor<1x5x?x2xf64>, tensor<2x2xf64>) outs(%o : tensor<1x2x2x2xf64>) -> tensor<1x2x2x2xf64>
  %1 = linalg.pooling_nhwc_min {dilations = dense<[2, 1]> : vector<2xi64>, strides = dense<[2, 1]> : vector<2xi64>}
      ins(%x, %k : tensor<1x5x?x2xf64>, tensor<2x2xf64>) outs(%o : tensor<1x2x2x2xf64>) -> tensor<1x2x2x2xf64>
  %2 = linalg.pooling_nhwc_sum {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
      ins(%x, %k : tensor<1x5x?x2xf64>, tensor<2x2xf64>) outs(%o : tensor<1x2x2x2xf64>) -> tensor<1x2x2x2xf64>
  %3 = linalg.pooling_nhwc_sum {dilations = dense<[2, 1]> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%x, %k : tensor<1x5x?x2xf64>, tensor<2x2xf64>) outs(%o : tensor<1x2x2x2xf64>) -> tensor<1x2x2x2xf64>
  return %0, %1, %2, %3 : tensor<1x2x2x2xf64>, tensor<1x2x2x2xf64>, tensor<1x2x2x2xf64>, tensor<1x2x2x2xf64>
}

func.func @softmax(%x: tensor<?x3xf64>) -> tensor<?x3xf64> {
  %r = linalg.softmax dimension(0) ins(%x : tensor<?x3xf64>) outs(%x : tensor<?x3xf64>) -> tensor<?x3xf64>
  return %r : tensor<?x3xf64>
}

// Only an operand with a constant subscript gives the lengths of the loops.
func.func @bounds_beside_a_constant(%x: tensor<1x?x?xf64>, %s: f64, %o: tensor<f64>) -> (tensor<f64>, tensor<f64>) {
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, i, j)>, #all, #all], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<1x?x?xf64>) outs(%o, %o : tensor<f64>, tensor<f64>) {
  ^bb0(%a: f64, %best: f64, %sum: f64):
    %0 = arith.maximumf %a, %best : f64
    %1 = arith.addf %sum, %s : f64
    linalg.yield %0, %1 : f64, f64
  } -> (tensor<f64>, tensor<f64>)
  return %r#0, %r#1 : tensor<f64>, tensor<f64>
}
