func.func @softmax(%x: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x5xf32>) outs(%x : tensor<?x5xf32>) -> tensor<?x5xf32>
  return %y : tensor<?x5xf32>
}

func.func @pad_and_join(%x: tensor<2x3xf32>, %fill: f32) -> tensor<24xf32> {
  %p = tensor.pad %x low[1, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : f32
  } : tensor<2x3xf32> to tensor<3x4xf32>
  %e = math.exp %p : tensor<3x4xf32>
  %s = arith.addf %e, %p : tensor<3x4xf32>
  %c = tensor.concat dim(1) %p, %s : (tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<3x8xf32>
  %r = tensor.collapse_shape %c [[0, 1]] : tensor<3x8xf32> into tensor<24xf32>
  return %r : tensor<24xf32>
}

func.func @pack(%x: tensor<5x6xf32>, %fill: f32) -> (tensor<2x3x3x2xf32>, tensor<5x6xf32>) {
  %e = tensor.empty() : tensor<2x3x3x2xf32>
  %p = linalg.pack %x padding_value(%fill : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
      into %e : tensor<5x6xf32> -> tensor<2x3x3x2xf32>
  %d = tensor.empty() : tensor<5x6xf32>
  %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
      into %d : tensor<2x3x3x2xf32> -> tensor<5x6xf32>
  return %p, %u : tensor<2x3x3x2xf32>, tensor<5x6xf32>
}

func.func @pack_rotated(%x: tensor<2x3x4xf32>, %tile: index) -> tensor<3x?x2x?xf32> {
  %four = arith.constant 4 : index
  %n = arith.divui %four, %tile : index
  %e = tensor.empty(%n, %tile) : tensor<3x?x2x?xf32>
  %p = linalg.pack %x outer_dims_perm = [1, 2, 0] inner_dims_pos = [2] inner_tiles = [%tile]
      into %e : tensor<2x3x4xf32> -> tensor<3x?x2x?xf32>
  return %p : tensor<3x?x2x?xf32>
}

func.func @rows(%x: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %e = tensor.empty() : tensor<4x3xf32>
  %r = scf.forall (%i) in (4) shared_outs(%out = %e) -> tensor<4x3xf32> {
    %from = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %row = tensor.extract_slice %x[%from, 0] [1, 3] [1, 1] : tensor<4x3xf32> to tensor<3xf32>
    %twice = arith.addf %row, %row : tensor<3xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %twice into %out[%i, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<4x3xf32>
    }
  }
  return %r : tensor<4x3xf32>
}
