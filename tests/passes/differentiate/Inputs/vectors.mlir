!v = vector<4xf64>
!m = vector<2x4xf64>
!t = tensor<4xf64>
!grid = tensor<2x4xf64>

func.func @moves(%x: tensor<2x4xf64>, %s: f64, %n: index) -> tensor<2x4xf64> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %a = vector.transfer_read %x[%c0, %c0], %zero {in_bounds = [true, true]} : !grid, !m
  %row = vector.extract %a[1] : !v from !m
  %e = vector.extract %row[%n] : f64 from !v
  %splat = vector.broadcast %s : f64 to !v
  %f = vector.fma %row, %splat, %row : !v
  %g = vector.insert %e, %f[0] : f64 into !v
  %mixed = vector.shuffle %g, %row [5, 0, 0, 3] : !v, !v
  %b = vector.insert %mixed, %a[0] : !v into !m
  %turned = vector.transpose %b, [1, 0] : !m to vector<4x2xf64>
  %c = vector.shape_cast %turned : vector<4x2xf64> to !m
  %column = vector.extract_strided_slice %c {offsets = [0, 1], sizes = [2, 1], strides = [1, 1]} : !m to vector<2x1xf64>
  %wide = vector.broadcast %column : vector<2x1xf64> to !m
  %d = arith.mulf %wide, %c : !m
  %even, %odd = vector.deinterleave %g : !v -> vector<2xf64>
  %lanes:2 = vector.to_elements %odd : vector<2xf64>
  %pair = vector.from_elements %lanes#1, %s : vector<2xf64>
  %woven = vector.interleave %pair, %even : vector<2xf64> -> !v
  %h = vector.insert_strided_slice %pair, %d {offsets = [1, 1], strides = [1]} : vector<2xf64> into !m
  %both = vector.broadcast %woven : !v to !m
  %r = math.sin %h : !m
  %p = arith.mulf %r, %both : !m
  %out = vector.transfer_write %p, %x[%c0, %c0] {in_bounds = [true, true]} : !m, !grid
  return %out : !grid
}

func.func @reductions(%x: tensor<2x4xf64>, %s: f64, %n: index) -> (f64, f64, f64, tensor<4xf64>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f64
  %a = vector.transfer_read %x[%c0, %c0], %zero : !grid, !m
  %row = vector.extract %a[0] : !v from !m
  %sums = vector.multi_reduction <add>, %a, %row [0] : !m to !v
  %most = vector.multi_reduction <maximumf>, %a, %row [0] : !m to !v
  %all = vector.multi_reduction <mul>, %a, %s [1, 0] : !m to f64
  %dot = vector.reduction <add>, %most, %s : !v into f64
  %mask = vector.create_mask %n : vector<4xi1>
  %least = vector.mask %mask { vector.reduction <minimumf>, %sums : !v into f64 } : vector<4xi1> -> f64
  %some = vector.mask %mask { vector.reduction <add>, %most, %least : !v into f64 } : vector<4xi1> -> f64
  %start = vector.extract_strided_slice %most {offsets = [1], sizes = [2], strides = [1]} : !v to vector<2xf64>
  %running, %last = vector.scan <mul>, %a, %start {inclusive = false, reduction_dim = 1} : !m, vector<2xf64>
  %second = vector.extract %running[1] : !v from !m
  %empty = tensor.empty() : !t
  %first = vector.transfer_write %second, %empty[%c0] : !v, !t
  %out = vector.transfer_write %last, %first[%c0] : vector<2xf64>, !t
  return %all, %dot, %some, %out : f64, f64, f64, !t
}

func.func @products(%x: tensor<2x4xf64>, %y: tensor<4xf64>, %n: index) -> (tensor<2x4xf64>, f64) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %a = vector.transfer_read %x[%c0, %c0], %zero : !grid, !m
  %v = vector.transfer_read %y[%c0], %zero : !t, !v
  %square = vector.outerproduct %v, %v : !v, !v
  %b = vector.contract {iterator_types = ["reduction", "parallel", "parallel"], indexing_maps = [
      affine_map<(k, j, i) -> (i, k)>, affine_map<(k, j, i) -> (j, k)>, affine_map<(k, j, i) -> (i, j)>]}
      %a, %square, %a : !m, vector<4x4xf64> into !m
  %e = vector.extract %b[1, 2] : f64 from !m
  %axpy = vector.outerproduct %v, %e, %v : !v, f64
  %mask = vector.create_mask %n : vector<4xi1>
  %dot = vector.mask %mask { vector.contract {iterator_types = ["reduction"], indexing_maps = [
      affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>]} %axpy, %v, %e : !v, !v into f64 } : vector<4xi1> -> f64
  %out = vector.transfer_write %b, %x[%c0, %c0] : !m, !grid
  return %out, %dot : !grid, f64
}

// Out of bounds, transposed, broadcast, masked, and with a padding that is active.
func.func @transfers(%x: tensor<?x?xf64>, %s: f64, %n: index) -> tensor<?x?xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.constant 0.5 : f64
  %mask = vector.create_mask %n, %c1 : vector<4x2xi1>
  %a = vector.transfer_read %x[%n, %c1], %half : tensor<?x?xf64>, !m
  %b = vector.transfer_read %x[%c0, %c1], %s, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<?x?xf64>, !m
  %c = vector.transfer_read %x[%c1, %n], %half {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, i)>} : tensor<?x?xf64>, !m
  %ab = arith.mulf %a, %b : !m
  %abc = arith.mulf %ab, %c : !m
  %y = vector.transfer_write %abc, %x[%n, %c1] : !m, tensor<?x?xf64>
  %z = vector.mask %mask { vector.transfer_write %ab, %y[%c0, %c0] {permutation_map = affine_map<(i, j) -> (j, i)>} : !m, tensor<?x?xf64> } : vector<4x2xi1> -> tensor<?x?xf64>
  return %z : tensor<?x?xf64>
}

func.func @memory(%m: memref<8xf64>, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1.0> : !v
  %at = arith.constant dense<[6, 0, 6, 2]> : vector<4xi32>
  %holes = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %mask = vector.create_mask %n : vector<4xi1>
  %p = scf.for %i = %c0 to %n step %c1 iter_args(%product = %ones) -> !v {
    %a = vector.load %m[%i] : memref<8xf64>, !v
    %b = vector.maskedload %m[%c1], %mask, %ones : memref<8xf64>, vector<4xi1>, !v into !v
    %ab = arith.mulf %a, %b : !v
    vector.store %ab, %m[%n] : memref<8xf64>, !v
    vector.maskedstore %m[%i], %holes, %b : memref<8xf64>, vector<4xi1>, !v
    %next = arith.mulf %product, %a : !v
    scf.yield %next : !v
  }
  %c = vector.maskedload %m[%c0], %holes, %p : memref<8xf64>, vector<4xi1>, !v into !v
  %d = vector.gather %m[%c1] [%at], %mask, %c : memref<8xf64>, vector<4xi32>, vector<4xi1>, !v into !v
  %e = vector.expandload %m[%n], %holes, %d : memref<8xf64>, vector<4xi1>, !v into !v
  %de = arith.mulf %d, %e : !v
  vector.scatter %m[%c0] [%at], %holes, %de : memref<8xf64>, vector<4xi32>, vector<4xi1>, !v
  vector.compressstore %m[%n], %holes, %c : memref<8xf64>, vector<4xi1>, !v
  %r = vector.reduction <add>, %de : !v into f64
  return %r : f64
}
