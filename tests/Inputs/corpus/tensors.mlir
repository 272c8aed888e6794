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

func.func @move_rows(%x: tensor<4x3xf32>, %from: tensor<2x1xi32>, %to: tensor<2x1xi32>) -> (tensor<2x1x3xf32>, tensor<4x3xf32>) {
  %kept = tensor.gather %x[%from] gather_dims([0]) : (tensor<4x3xf32>, tensor<2x1xi32>) -> tensor<2x1x3xf32>
  %rows = tensor.gather %x[%from] gather_dims([0]) : (tensor<4x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  %r = tensor.scatter %rows into %x[%to] scatter_dims([0]) unique : (tensor<2x3xf32>, tensor<4x3xf32>, tensor<2x1xi32>) -> tensor<4x3xf32>
  return %kept, %r : tensor<2x1x3xf32>, tensor<4x3xf32>
}

func.func @set_diagonal(%x: tensor<3x3xf32>, %d: tensor<3xf32>) -> tensor<3x3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%d : tensor<3xf32>) outs(%x : tensor<3x3xf32>) {
  ^bb0(%new: f32, %old: f32):
    linalg.yield %new : f32
  } -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}

func.func @restart(%x: tensor<3xf32>, %first: f32) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.while (%t = %x, %i = %c0) : (tensor<3xf32>, index) -> (tensor<3xf32>, index) {
    %written = tensor.insert %first into %t[%c0] : tensor<3xf32>
    %more = arith.cmpi ult, %i, %c1 : index
    scf.condition(%more) %written, %i : tensor<3xf32>, index
  } do {
  ^bb0(%t: tensor<3xf32>, %i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %x, %next : tensor<3xf32>, index
  }
  return %r#0 : tensor<3xf32>
}
