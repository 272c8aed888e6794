func.func @contract(%a: memref<2x3xf32>, %b: memref<3x4xf32>) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %init = arith.constant dense<0.0> : vector<2x4xf32>
  %x = vector.transfer_read %a[%c0, %c0], %zero : memref<2x3xf32>, vector<2x3xf32>
  %y = vector.transfer_read %b[%c0, %c0], %zero {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xf32>, vector<4x3xf32>
  %t = vector.transpose %y, [1, 0] : vector<4x3xf32> to vector<3x4xf32>
  %p = vector.contract {iterator_types = ["parallel", "parallel", "reduction"],
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
      %x, %t, %init : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
  %e = math.erf %p : vector<2x4xf32>
  %sum = vector.multi_reduction <add>, %e, %zero [0, 1] : vector<2x4xf32> to f32
  %corner = vector.extract %p[1, 3] : f32 from vector<2x4xf32>
  return %sum, %corner : f32, f32
}

func.func @masked_sum(%a: memref<?xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %mask = vector.create_mask %n : vector<8xi1>
  %v = vector.mask %mask { vector.transfer_read %a[%c0], %zero : memref<?xf32>, vector<8xf32> } : vector<8xi1> -> vector<8xf32>
  %sum = vector.mask %mask { vector.reduction <add>, %v : vector<8xf32> into f32 } : vector<8xi1> -> f32
  return %sum : f32
}
