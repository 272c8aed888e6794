#i = affine_map<(i) -> (i)>

memref.global "private" constant @weights : memref<2xf64> = dense<[2.0, 3.0]>

func.func @overwritten_after_read(%m: memref<?xf64>, %s: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7.0 : f64
  %a = memref.load %m[%c0] : memref<?xf64>
  %b = memref.load %m[%c1] : memref<?xf64>
  %p = arith.mulf %a, %b : f64
  memref.store %p, %m[%c0] : memref<?xf64>
  memref.store %seven, %m[%c1] : memref<?xf64>
  %c = memref.load %m[%c0] : memref<?xf64>
  %r = arith.mulf %c, %s : f64
  return %r : f64
}

func.func @views(%m: memref<4x4xf64>, %o: memref<2x2xf64>) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x4xf64> into memref<16xf64>
  %wide = memref.expand_shape %flat [[0, 1]] output_shape [2, 8] : memref<16xf64> into memref<2x8xf64>
  %a = memref.subview %wide[0, 1] [2, 2] [1, 3] : memref<2x8xf64> to memref<2x2xf64, strided<[8, 3], offset: 1>>
  %b = memref.reinterpret_cast %m to offset: [2], sizes: [2, 2], strides: [4, 1] : memref<4x4xf64> to memref<2x2xf64, strided<[4, 1], offset: 2>>
  %t = memref.transpose %b (i, j) -> (j, i) : memref<2x2xf64, strided<[4, 1], offset: 2>> to memref<2x2xf64, strided<[1, 4], offset: 2>>
  linalg.matmul ins(%a, %t : memref<2x2xf64, strided<[8, 3], offset: 1>>, memref<2x2xf64, strided<[1, 4], offset: 2>>) outs(%o : memref<2x2xf64>)
  linalg.copy ins(%o : memref<2x2xf64>) outs(%b : memref<2x2xf64, strided<[4, 1], offset: 2>>)
  return
}

func.func @in_place(%m: memref<?xf64>, %s: f64) {
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]} ins(%m : memref<?xf64>) outs(%m : memref<?xf64>) {
  ^bb0(%a: f64, %old: f64):
    %0 = math.sin %a : f64
    %1 = math.fma %0, %old, %s : f64
    linalg.yield %1 : f64
  }
  return
}

// Each point reads what the one before it wrote.
func.func @overlapping(%m: memref<5xf64>) {
  %from = memref.subview %m[0] [4] [1] : memref<5xf64> to memref<4xf64, strided<[1]>>
  %to = memref.subview %m[1] [4] [1] : memref<5xf64> to memref<4xf64, strided<[1], offset: 1>>
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["reduction"]}
      ins(%from : memref<4xf64, strided<[1]>>) outs(%to : memref<4xf64, strided<[1], offset: 1>>) {
  ^bb0(%a: f64, %old: f64):
    %0 = arith.mulf %a, %old : f64
    linalg.yield %0 : f64
  }
  return
}

func.func @reductions(%m: memref<?x2xf64>, %high: memref<?xf64>, %low: memref<?xf64>, %product: memref<2xf64>) {
  linalg.reduce { arith.maximumf } ins(%m : memref<?x2xf64>) outs(%high : memref<?xf64>) dimensions = [1]
  linalg.reduce { arith.minimumf } ins(%m : memref<?x2xf64>) outs(%low : memref<?xf64>) dimensions = [1]
  linalg.reduce { arith.mulf } ins(%m : memref<?x2xf64>) outs(%product : memref<2xf64>) dimensions = [0]
  linalg.broadcast ins(%product : memref<2xf64>) outs(%m : memref<?x2xf64>) dimensions = [0]
  return
}

func.func @windows(%x: memref<1x7x2xf64>, %w: memref<3x2x2xf64>, %y: memref<1x3x2xf64>, %o: memref<1x2x2xf64>) {
  %k = memref.alloca() : memref<2xf64>
  linalg.conv_1d_nwc_wcf {dilations = dense<1> : vector<1xi64>, strides = dense<2> : vector<1xi64>}
      ins(%x, %w : memref<1x7x2xf64>, memref<3x2x2xf64>) outs(%y : memref<1x3x2xf64>)
  linalg.pooling_nwc_sum {dilations = dense<1> : vector<1xi64>, strides = dense<1> : vector<1xi64>}
      ins(%y, %k : memref<1x3x2xf64>, memref<2xf64>) outs(%o : memref<1x2x2xf64>)
  return
}

func.func @locals(%m: memref<?xf64>, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %size = memref.dim %m, %c0 : memref<?xf64>
  %sum = memref.alloca() : memref<f64>
  linalg.fill ins(%zero : f64) outs(%sum : memref<f64>)
  %kept = memref.alloc(%size) : memref<?xf64>
  memref.copy %m, %kept : memref<?xf64> to memref<?xf64>
  scf.for %i = %c0 to %n step %c1 {
    %t = memref.alloc(%size) : memref<?xf64>
    linalg.mul ins(%m, %kept : memref<?xf64>, memref<?xf64>) outs(%t : memref<?xf64>)
    linalg.dot ins(%t, %kept : memref<?xf64>, memref<?xf64>) outs(%sum : memref<f64>)
    memref.copy %t, %m : memref<?xf64> to memref<?xf64>
    memref.dealloc %t : memref<?xf64>
  }
  memref.dealloc %kept : memref<?xf64>
  %r = memref.load %sum[] : memref<f64>
  return %r : f64
}

func.func @swapped(%m: memref<3xf64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %other = memref.alloc() : memref<3xf64>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%from = %m, %to = %other) -> (memref<3xf64>, memref<3xf64>) {
    linalg.tanh ins(%from : memref<3xf64>) outs(%to : memref<3xf64>)
    scf.yield %to, %from : memref<3xf64>, memref<3xf64>
  }
  memref.copy %r#0, %m : memref<3xf64> to memref<3xf64>
  memref.dealloc %other : memref<3xf64>
  return
}

func.func @chosen(%a: memref<2xf64>, %b: memref<2xf64>, %c: i1) {
  %constant = memref.get_global @weights : memref<2xf64>
  %x = arith.select %c, %a, %constant : memref<2xf64>
  %y = scf.if %c -> memref<2xf64> {
    %t = memref.alloc() : memref<2xf64>
    linalg.exp ins(%b : memref<2xf64>) outs(%t : memref<2xf64>)
    scf.yield %t : memref<2xf64>
  } else {
    scf.yield %b : memref<2xf64>
  }
  linalg.mul ins(%x, %y : memref<2xf64>, memref<2xf64>) outs(%b : memref<2xf64>)
  return
}

func.func private @scale(%from: memref<3xf64>, %to: memref<3xf64>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %a = memref.load %from[%c0] : memref<3xf64>
    %b = memref.load %to[%i] : memref<3xf64>
    %p = arith.mulf %a, %b : f64
    memref.store %p, %to[%i] : memref<3xf64>
  }
  return
}

func.func private @squares(%m: memref<3xf64>) -> memref<3xf64> attributes {no_inline} {
  %r = memref.alloc() : memref<3xf64>
  linalg.square ins(%m : memref<3xf64>) outs(%r : memref<3xf64>)
  return %r : memref<3xf64>
}

func.func @callees(%a: memref<3xf64>, %b: memref<3xf64>) {
  call @scale(%a, %b) : (memref<3xf64>, memref<3xf64>) -> ()
  call @scale(%b, %b) : (memref<3xf64>, memref<3xf64>) -> ()
  %s = call @squares(%b) : (memref<3xf64>) -> memref<3xf64>
  call @scale(%s, %a) : (memref<3xf64>, memref<3xf64>) -> ()
  return
}

func.func @constant_affine_vectors(%x: f64) -> f64 {
  %m = memref.alloca() : memref<4xi64>
  %counts = arith.constant dense<[1, 2]> : vector<2xi64>
  affine.for %i = 0 to 2 {
    affine.vector_store %counts, %m[2 * %i] : memref<4xi64>, vector<2xi64>
  }
  %r = affine.for %i = 0 to 3 iter_args(%p = %x) -> f64 {
    %pair = affine.vector_load %m[%i] : memref<4xi64>, vector<2xi64>
    %count = vector.extract %pair[1] : i64 from vector<2xi64>
    %factor = arith.sitofp %count : i64 to f64
    %scaled = arith.mulf %p, %factor : f64
    %next = math.sin %scaled : f64
    affine.yield %next : f64
  }
  return %r : f64
}

func.func @affine(%m: memref<5xf64>) -> f64 {
  %one = arith.constant 1.0 : f64
  %r = affine.for %i = 1 to 5 iter_args(%p = %one) -> f64 {
    affine.for %j = 0 to #i(%i) {
      %a = affine.load %m[%j] : memref<5xf64>
      %b = affine.load %m[%i] : memref<5xf64>
      %c = math.fma %a, %b, %p : f64
      affine.store %c, %m[%i] : memref<5xf64>
    }
    %last = affine.load %m[%i - 1] : memref<5xf64>
    %next = math.sin %last : f64
    affine.yield %next : f64
  }
  return %r : f64
}

func.func @parallel(%m: memref<3x2xf64>, %o: memref<3x2xf64>, %total: memref<f64>, %s: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = scf.parallel (%i, %j) = (%c0, %c0) to (%c3, %c2) step (%c1, %c1) init (%s) -> f64 {
    %a = memref.load %m[%i, %j] : memref<3x2xf64>
    %b = memref.load %m[%c0, %j] : memref<3x2xf64>
    %p = arith.addf %a, %b : f64
    memref.store %p, %o[%i, %j] : memref<3x2xf64>
    %old = memref.atomic_rmw addf %p, %total[] : (f64, memref<f64>) -> f64
    scf.reduce(%p : f64) {
    ^bb0(%x: f64, %y: f64):
      %0 = arith.mulf %x, %y : f64
      scf.reduce.return %0 : f64
    }
  }
  return %r : f64
}

func.func @bytes(%s: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %raw = memref.alloc() : memref<32xi8>
  %a = memref.view %raw[%c8][] : memref<32xi8> to memref<2xf64>
  %b = memref.view %raw[%c8][] : memref<32xi8> to memref<f64>
  memref.store %s, %a[%c0] : memref<2xf64>
  %x = memref.load %b[] : memref<f64>
  %r = arith.mulf %x, %s : f64
  return %r : f64
}

func.func @resized(%m: memref<3xf64>) -> f64 {
  %c2 = arith.constant 2 : index
  %copy = bufferization.clone %m : memref<3xf64> to memref<3xf64>
  %larger = memref.realloc %copy : memref<3xf64> to memref<6xf64>
  %x = memref.load %larger[%c2] : memref<6xf64>
  memref.dealloc %larger : memref<6xf64>
  %r = math.sin %x : f64
  return %r : f64
}

func.func @with_tensors(%m: memref<3xf64>, %t: tensor<3xf64>) -> tensor<3xf64> {
  %v = bufferization.to_tensor %m restrict : memref<3xf64> to tensor<3xf64>
  %p = arith.mulf %v, %t : tensor<3xf64>
  bufferization.materialize_in_destination %p in writable %m : (tensor<3xf64>, memref<3xf64>) -> ()
  return %p : tensor<3xf64>
}

// Not inlined, so only at run time are its arguments known to be the same.
func.func private @blend(%a: memref<3xf64>, %b: memref<3xf64>, %c: memref<3xf64>) attributes {no_inline} {
  linalg.generic {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
      ins(%a, %b : memref<3xf64>, memref<3xf64>) outs(%c : memref<3xf64>) {
  ^bb0(%x: f64, %y: f64, %z: f64):
    %0 = math.sin %x : f64
    %1 = math.cos %y : f64
    %2 = math.fma %0, %1, %z : f64
    %3 = arith.mulf %2, %x : f64
    %4 = math.exp %3 : f64
    linalg.yield %4 : f64
  }
  return
}

func.func @passed_twice(%a: memref<3xf64>, %b: memref<3xf64>) {
  call @blend(%a, %a, %b) : (memref<3xf64>, memref<3xf64>, memref<3xf64>) -> ()
  call @blend(%a, %b, %a) : (memref<3xf64>, memref<3xf64>, memref<3xf64>) -> ()
  return
}

func.func @softmax(%a: memref<2x3xf64>, %b: memref<2x3xf64>) {
  linalg.softmax dimension(1) ins(%a : memref<2x3xf64>) outs(%b : memref<2x3xf64>)
  return
}

func.func @read_only_memory(%m: memref<2xf64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %constant = memref.get_global @weights : memref<2xf64>
  scf.for %i = %c0 to %n step %c1 {
    linalg.mul ins(%m, %constant : memref<2xf64>, memref<2xf64>) outs(%m : memref<2xf64>)
    linalg.tanh ins(%m : memref<2xf64>) outs(%m : memref<2xf64>)
  }
  return
}

func.func @affine_parallel(%m: memref<4xf64>, %o: memref<4xf64>) -> f64 {
  %r = affine.parallel (%i) = (0) to (4) reduce ("addf") -> f64 {
    %a = affine.load %m[%i] : memref<4xf64>
    affine.if affine_set<(i) : (i - 2 >= 0)>(%i) {
      %s = math.sin %a : f64
      affine.store %s, %o[%i] : memref<4xf64>
    }
    %p = arith.mulf %a, %a : f64
    affine.yield %p : f64
  }
  return %r : f64
}

// The loop of branches swaps two buffers.
func.func @branches(%a: memref<2xf64>, %b: memref<2xf64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^test(%a, %b, %n : memref<2xf64>, memref<2xf64>, index)
^test(%from: memref<2xf64>, %to: memref<2xf64>, %i: index):
  %done = arith.cmpi eq, %i, %c0 : index
  cf.cond_br %done, ^end, ^step
^step:
  linalg.mul ins(%from, %from : memref<2xf64>, memref<2xf64>) outs(%to : memref<2xf64>)
  %j = arith.subi %i, %c1 : index
  cf.br ^test(%to, %from, %j : memref<2xf64>, memref<2xf64>, index)
^end:
  return
}

func.func @rarer_views(%m: memref<4xf64>, %other: memref<4xf64>, %t: tensor<2xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %first, %second = memref.distinct_objects %m, %other : memref<4xf64>, memref<4xf64>
  %shape = memref.alloca() : memref<2xindex>
  memref.store %c2, %shape[%c0] : memref<2xindex>
  memref.store %c2, %shape[%c1] : memref<2xindex>
  %square = memref.reshape %first(%shape) : (memref<4xf64>, memref<2xindex>) -> memref<2x2xf64>
  %far = memref.memory_space_cast %second : memref<4xf64> to memref<4xf64, 1>
  %buffer = bufferization.to_buffer %t read_only : tensor<2xf64> to memref<2xf64>
  %a = memref.load %square[%c1, %c0] : memref<2x2xf64>
  %b = memref.load %far[%c1] : memref<4xf64, 1>
  %c = memref.load %buffer[%c1] : memref<2xf64>
  %ab = arith.mulf %a, %b : f64
  %abc = arith.mulf %ab, %c : f64
  memref.store %abc, %square[%c0, %c1] : memref<2x2xf64>
  return %abc : f64
}
