// The derivatives of a function whose name starts with `racy` are sequential in reverse mode.

func.func @tiles(%x: tensor<6xf64>, %s: f64) -> tensor<6xf64> {
  %r = scf.forall (%i) = (0) to (5) step (2) shared_outs(%out = %x) -> tensor<6xf64> {
    %size = affine.min affine_map<(i) -> (2, 5 - i)>(%i)
    %a = tensor.extract_slice %x[%i] [%size] [1] : tensor<6xf64> to tensor<?xf64>
    %old = tensor.extract_slice %out[%i] [%size] [1] : tensor<6xf64> to tensor<?xf64>
    %b = linalg.map ins(%a : tensor<?xf64>) outs(%old : tensor<?xf64>) (%e: f64, %o: f64) {
      %p = math.fma %e, %s, %o : f64
      %w = math.sin %p : f64
      linalg.yield %w : f64
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %b into %out[%i] [%size] [1] : tensor<?xf64> into tensor<6xf64>
    }
  } {mapping = [#gpu.block<x>]}
  return %r : tensor<6xf64>
}

func.func @tiled_product(%a: tensor<4x?xf64>, %b: tensor<?x4xf64>, %w: tensor<2x2xf64>) -> tensor<4x4xf64> {
  %c1 = arith.constant 1 : index
  %empty = tensor.empty() : tensor<4x4xf64>
  %k = tensor.dim %a, %c1 : tensor<4x?xf64>
  %same = tensor.extract_slice %b[0, 0] [%k, 4] [1, 1] : tensor<?x4xf64> to tensor<?x4xf64>
  %r = scf.forall (%i, %j) in (2, 2) shared_outs(%out = %empty) -> tensor<4x4xf64> {
    %row = affine.apply affine_map<(i) -> (2 * i)>(%i)
    %column = affine.apply affine_map<(j) -> (2 * j)>(%j)
    %left = tensor.extract_slice %a[%row, 0] [2, %k] [1, 1] : tensor<4x?xf64> to tensor<2x?xf64>
    %right = tensor.extract_slice %same[0, %column] [%k, 2] [1, 1] : tensor<?x4xf64> to tensor<?x2xf64>
    %p = linalg.matmul ins(%left, %right : tensor<2x?xf64>, tensor<?x2xf64>) outs(%w : tensor<2x2xf64>) -> tensor<2x2xf64>
    %t = math.tanh %p : tensor<2x2xf64>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[%row, %column] [2, 2] [1, 1] : tensor<2x2xf64> into tensor<4x4xf64>
    }
  }
  return %r : tensor<4x4xf64>
}

func.func @neighbours(%x: tensor<?xf64>, %s: f64, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%s) -> f64 {
    %j = arith.addi %i, %c1 : index
    %a = tensor.extract %x[%i] : tensor<?xf64>
    %b = tensor.extract %x[%j] : tensor<?xf64>
    %p = math.fma %a, %b, %s : f64
    %q = math.sin %p : f64
    scf.reduce(%q : f64) {
    ^bb0(%left: f64, %right: f64):
      %sum = arith.addf %left, %right : f64
      scf.reduce.return %sum : f64
    }
  }
  return %r : f64
}

func.func @in_place(%m: memref<4x4xf64>, %s: f64, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %t = %c0 to %c2 step %c1 {
    scf.parallel (%i, %j) = (%c1, %c0) to (%n, %n) step (%c1, %c2) {
      %a = memref.load %m[%i, %j] : memref<4x4xf64>
      %b = math.powf %a, %s : f64
      memref.store %b, %m[%i, %j] : memref<4x4xf64>
    }
  }
  return
}

func.func @rows(%a: memref<4x4xf64>, %x: memref<4xf64>, %y: memref<4xf64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f64
  scf.forall (%i) in (4) {
    %p = scf.for %k = %c0 to %n step %c1 iter_args(%product = %one) -> f64 {
      %e = memref.load %a[%i, %k] : memref<4x4xf64>
      %f = memref.load %x[%k] : memref<4xf64>
      %next = math.fma %product, %e, %f : f64
      scf.yield %next : f64
    }
    memref.store %p, %y[%i] : memref<4xf64>
  }
  return
}

func.func @views(%m: memref<4x4xf64>) {
  scf.forall (%i) in (4) {
    %row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<4x4xf64> to memref<4xf64, strided<[1], offset: ?>>
    linalg.tanh ins(%row : memref<4xf64, strided<[1], offset: ?>>) outs(%row : memref<4xf64, strided<[1], offset: ?>>)
  }
  return
}

func.func @racy_windows(%x: tensor<6xf64>) -> tensor<2x3xf64> {
  %empty = tensor.empty() : tensor<2x3xf64>
  %r = scf.forall (%i) in (2) shared_outs(%out = %empty) -> tensor<2x3xf64> {
    %at = affine.apply affine_map<(i) -> (2 * i)>(%i)
    %a = tensor.extract_slice %x[%at] [3] [1] : tensor<6xf64> to tensor<3xf64>
    %b = math.sin %a : tensor<3xf64>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %b into %out[%i, 0] [1, 3] [1, 1] : tensor<3xf64> into tensor<2x3xf64>
    }
  }
  return %r : tensor<2x3xf64>
}

func.func @racy_views(%x: memref<6xf64>, %y: memref<2x3xf64>) {
  scf.forall (%i) in (2) {
    %a = memref.subview %x[%i] [3] [1] : memref<6xf64> to memref<3xf64, strided<[1], offset: ?>>
    %b = memref.subview %y[%i, 0] [1, 3] [1, 1] : memref<2x3xf64> to memref<3xf64, strided<[1], offset: ?>>
    linalg.exp ins(%a : memref<3xf64, strided<[1], offset: ?>>) outs(%b : memref<3xf64, strided<[1], offset: ?>>)
  }
  return
}
