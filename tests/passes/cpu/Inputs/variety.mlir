// Functions for recipes/regression/cpu.yaml that random graphs don't cover.

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>

func.func @convolutions(%image: tensor<2x6x13x12xf64>, %filter: tensor<18x6x3x2xf64>,
                        %depthwise: tensor<18x2x2xf64>) -> tensor<2x18x2x5xf64> {
  %ones = arith.constant dense<1.0> : tensor<2x18x6x10xf64>
  %a = linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<[1, 2]> : vector<2xi64>}
      ins(%image, %filter : tensor<2x6x13x12xf64>, tensor<18x6x3x2xf64>)
      outs(%ones : tensor<2x18x6x10xf64>) -> tensor<2x18x6x10xf64>
  %zeros = arith.constant dense<0.0> : tensor<2x18x5x9xf64>
  %b = linalg.depthwise_conv_2d_nchw_chw {strides = dense<1> : vector<2xi64>, dilations = dense<1> : vector<2xi64>}
      ins(%a, %depthwise : tensor<2x18x6x10xf64>, tensor<18x2x2xf64>)
      outs(%zeros : tensor<2x18x5x9xf64>) -> tensor<2x18x5x9xf64>
  %window = tensor.empty() : tensor<3x1xf64>
  %lows = arith.constant dense<-1.0> : tensor<2x18x2x5xf64>
  %c = linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>, dilations = dense<1> : vector<2xi64>}
      ins(%b, %window : tensor<2x18x5x9xf64>, tensor<3x1xf64>)
      outs(%lows : tensor<2x18x2x5xf64>) -> tensor<2x18x2x5xf64>
  return %c : tensor<2x18x2x5xf64>
}

func.func @narrow_types(%a: tensor<19x37xi8>, %b: tensor<37x21xi8>, %h: tensor<19x21xf16>)
    -> (tensor<19x21xi32>, tensor<19x21xi1>, tensor<19xi1>, tensor<19x21xbf16>) {
  %zeros = arith.constant dense<0> : tensor<19x21xi32>
  %product = linalg.matmul ins(%a, %b : tensor<19x37xi8>, tensor<37x21xi8>)
      outs(%zeros : tensor<19x21xi32>) -> tensor<19x21xi32>
  %positive = arith.cmpi sgt, %product, %zeros : tensor<19x21xi32>
  %none = arith.constant dense<false> : tensor<19xi1>
  %parity = linalg.reduce { arith.xori } ins(%positive : tensor<19x21xi1>) outs(%none : tensor<19xi1>) dimensions = [1]
  %square = arith.mulf %h, %h : tensor<19x21xf16>
  %wide = arith.extf %square : tensor<19x21xf16> to tensor<19x21xf32>
  %brain = arith.truncf %wide : tensor<19x21xf32> to tensor<19x21xbf16>
  return %product, %positive, %parity, %brain : tensor<19x21xi32>, tensor<19x21xi1>, tensor<19xi1>, tensor<19x21xbf16>
}

// Neither reduction may be reordered.
func.func @argmax(%x: tensor<11x70xf32>) -> (tensor<11xi64>, tensor<11xf32>) {
  %lows = arith.constant dense<-9.0> : tensor<11xf32>
  %zeros = arith.constant dense<0> : tensor<11xi64>
  %half = arith.constant 0.5 : f32
  %r:3 = linalg.generic {indexing_maps = [#all, #row, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<11x70xf32>) outs(%lows, %zeros, %lows : tensor<11xf32>, tensor<11xi64>, tensor<11xf32>) {
  ^bb0(%in: f32, %best: f32, %at: i64, %average: f32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %wins = arith.cmpf ogt, %in, %best : f32
    %newBest = arith.select %wins, %in, %best : f32
    %newAt = arith.select %wins, %here, %at : i64
    %sum = arith.addf %average, %in : f32
    %newAverage = arith.mulf %sum, %half : f32
    linalg.yield %newBest, %newAt, %newAverage : f32, i64, f32
  } -> (tensor<11xf32>, tensor<11xi64>, tensor<11xf32>)
  return %r#1, %r#2 : tensor<11xi64>, tensor<11xf32>
}

// A table look-up that only a branch keeps in bounds, a division, and calls to libm.
func.func @irregular(%x: tensor<5x27xf64>, %table: tensor<9xf64>) -> tensor<5x27xf64> {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %far = arith.constant 100000000 : index
  %r = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]} outs(%x : tensor<5x27xf64>) {
  ^bb0(%out: f64):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %divisor = arith.addi %i, %c1 : index
    %slot = arith.divui %j, %divisor : index
    %inside = arith.cmpi ult, %slot, %c9 : index
    %at = arith.select %inside, %slot, %far : index
    %entry = scf.if %inside -> f64 {
      %found = tensor.extract %table[%at] : tensor<9xf64>
      scf.yield %found : f64
    } else {
      scf.yield %out : f64
    }
    %erf = math.erf %entry : f64
    %sin = math.sin %out : f64
    %angle = math.atan2 %erf, %sin : f64
    linalg.yield %angle : f64
  } -> tensor<5x27xf64>
  return %r : tensor<5x27xf64>
}

// One vector spans several rows.
func.func @short_rows(%x: tensor<?x7xf64>, %bias: tensor<7xf64>) -> (tensor<?x7xf64>, tensor<f64>) {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %r:2 = linalg.generic {indexing_maps = [#all, #column, #all, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x, %bias : tensor<?x7xf64>, tensor<7xf64>) outs(%x, %zero : tensor<?x7xf64>, tensor<f64>) {
  ^bb0(%in: f64, %b: f64, %out: f64, %total: f64):
    %sum = arith.addf %in, %b : f64
    %active = math.tanh %sum : f64
    %more = arith.addf %total, %active : f64
    linalg.yield %active, %more : f64, f64
  } -> (tensor<?x7xf64>, tensor<f64>)
  return %r#0, %r#1 : tensor<?x7xf64>, tensor<f64>
}

func.func @reshapes(%x: tensor<18x20xf64>, %w: tensor<23x17xf64>) -> tensor<17x4x5xf64> {
  %zero = arith.constant 0.0 : f64
  %padded = tensor.pad %x low[2, 0] high[3, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f64
  } : tensor<18x20xf64> to tensor<23x20xf64>
  %e0 = tensor.empty() : tensor<20x23xf64>
  %flipped = linalg.transpose ins(%padded : tensor<23x20xf64>) outs(%e0 : tensor<20x23xf64>) permutation = [1, 0]
  %e1 = tensor.empty() : tensor<20x17xf64>
  %zeros = linalg.fill ins(%zero : f64) outs(%e1 : tensor<20x17xf64>) -> tensor<20x17xf64>
  %product = linalg.matmul ins(%flipped, %w : tensor<20x23xf64>, tensor<23x17xf64>)
      outs(%zeros : tensor<20x17xf64>) -> tensor<20x17xf64>
  %e2 = tensor.empty() : tensor<17x20xf64>
  %back = linalg.transpose ins(%product : tensor<20x17xf64>) outs(%e2 : tensor<17x20xf64>) permutation = [1, 0]
  %split = tensor.expand_shape %back [[0], [1, 2]] output_shape [17, 4, 5] : tensor<17x20xf64> into tensor<17x4x5xf64>
  %e3 = tensor.empty() : tensor<17x4x5xf64>
  %r = linalg.softmax dimension(1) ins(%split : tensor<17x4x5xf64>) outs(%e3 : tensor<17x4x5xf64>) -> tensor<17x4x5xf64>
  return %r : tensor<17x4x5xf64>
}

func.func @steps(%start: tensor<40xf64>, %count: index) -> tensor<40xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %t = %c0 to %count step %c1 iter_args(%u = %start) -> tensor<40xf64> {
    %left = tensor.extract_slice %u[0] [39] [1] : tensor<40xf64> to tensor<39xf64>
    %right = tensor.extract_slice %u[1] [39] [1] : tensor<40xf64> to tensor<39xf64>
    %e = tensor.empty() : tensor<39xf64>
    %gap = linalg.sub ins(%right, %left : tensor<39xf64>, tensor<39xf64>) outs(%e : tensor<39xf64>) -> tensor<39xf64>
    %half = arith.constant dense<0.5> : tensor<39xf64>
    %new = linalg.mul ins(%gap, %half : tensor<39xf64>, tensor<39xf64>) outs(%e : tensor<39xf64>) -> tensor<39xf64>
    %next = tensor.insert_slice %new into %u[1] [39] [1] : tensor<39xf64> into tensor<40xf64>
    scf.yield %next : tensor<40xf64>
  }
  return %r : tensor<40xf64>
}

// Each trip reads what the one before wrote.
func.func @running_sum(%x: memref<40xf64>) -> f64 {
  %head = memref.subview %x[0] [39] [1] : memref<40xf64> to memref<39xf64, strided<[1]>>
  %tail = memref.subview %x[1] [39] [1] : memref<40xf64> to memref<39xf64, strided<[1], offset: 1>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["reduction"]}
      ins(%head : memref<39xf64, strided<[1]>>) outs(%tail : memref<39xf64, strided<[1], offset: 1>>) {
  ^bb0(%before: f64, %out: f64):
    %sum = arith.addf %before, %out : f64
    linalg.yield %sum : f64
  }
  %last = arith.constant 39 : index
  %total = memref.load %x[%last] : memref<40xf64>
  return %total : f64
}

// Two loops that upstream's canonicalization gets wrong. The first has more trips than an i8 holds.
func.func @narrow_counter(%start: i64) -> i64 {
  %from = arith.constant -120 : i8
  %to = arith.constant 100 : i8
  %step = arith.constant 1 : i8
  %one = arith.constant 1 : i64
  %r = scf.for %i = %from to %to step %step iter_args(%count = %start) -> i64 : i8 {
    %next = arith.addi %count, %one : i64
    scf.yield %next : i64
  }
  return %r : i64
}

func.func @growing(%pair: tensor<2xf64>, %count: index) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = tensor.cast %pair : tensor<2xf64> to tensor<?xf64>
  %r = scf.for %i = %c0 to %count step %c1 iter_args(%all = %start) -> tensor<?xf64> {
    %more = tensor.concat dim(0) %all, %start : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
    scf.yield %more : tensor<?xf64>
  }
  return %r : tensor<?xf64>
}
