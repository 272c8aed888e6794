// Vector transfers are values and need no lasting memory, so 100,000 trips add 100,000 to each
// element.
// ARGS: dense<2> : tensor<24x8xi32> ; 100000 ; 20
// RESULTS: [100002]
func.func @main(%tile: memref<?x8xi32>, %trips: index, %row: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0 : i32
  %ones = arith.constant dense<1> : vector<32x8xi32>
  scf.for %t = %c0 to %trips step %c1 {
    %old = vector.transfer_read %tile[%c0, %c0], %pad : memref<?x8xi32>, vector<32x8xi32>
    %new = arith.addi %old, %ones : vector<32x8xi32>
    vector.transfer_write %new, %tile[%c0, %c0] : vector<32x8xi32>, memref<?x8xi32>
  }
  %r = memref.load %tile[%row, %c1] : memref<?x8xi32>
  return %r : i32
}

// -----

// A callee's alloca is released when it returns, so 200,000 calls need one 512-byte frame.
// ARGS: 200000 ; 5
// RESULTS: [20000900000]
func.func private @lookup(%base: index, %slot: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 64 : index
  %table = memref.alloca() : memref<64xindex>
  scf.for %k = %c0 to %size step %c1 {
    %entry = arith.addi %base, %k : index
    memref.store %entry, %table[%k] : memref<64xindex>
  }
  %found = memref.load %table[%slot] : memref<64xindex>
  return %found : index
}
func.func @main(%calls: index, %slot: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %calls step %c1 iter_args(%sum = %c0) -> index {
    %v = func.call @lookup(%i, %slot) : (index, index) -> index
    %more = arith.addi %sum, %v : index
    scf.yield %more : index
  }
  return %total : index
}

// -----

// Casting a memref to an unranked one allocates nothing that outlives its use, so a million trips
// sum the extents.
// ARGS: dense<0.0> : tensor<3x5xf32> ; 1000000
// RESULTS: [4000000]
func.func private @extent(%any: memref<*xf32>, %axis: index) -> index {
  %n = memref.dim %any, %axis : memref<*xf32>
  return %n : index
}
func.func @main(%grid: memref<?x?xf32>, %trips: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %t = %c0 to %trips step %c1 iter_args(%sum = %c0) -> index {
    %axis = arith.andi %t, %c1 : index
    %any = memref.cast %grid : memref<?x?xf32> to memref<*xf32>
    %n = func.call @extent(%any, %axis) : (memref<*xf32>, index) -> index
    %more = arith.addi %sum, %n : index
    scf.yield %more : index
  }
  return %total : index
}

// -----

// An alloca in the body of an scf.for lasts for one trip.
// ARGS: 100000 ; 127
// RESULTS: [4999950000]
func.func @main(%n: index, %mask: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c127 = arith.constant 127 : index
  %zero = arith.constant 0 : i64
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i64 {
    %scratch = memref.alloca() : memref<128xi64>
    %to = arith.andi %i, %c127 : index
    %from = arith.andi %i, %mask : index
    %term = arith.index_cast %i : index to i64
    memref.store %term, %scratch[%to] : memref<128xi64>
    %back = memref.load %scratch[%from] : memref<128xi64>
    %next = arith.addi %acc, %back : i64
    scf.yield %next : i64
  }
  return %sum : i64
}

// -----

// A scope releases its stack at its end.
// ARGS: 100000 ; 127
// RESULTS: [4999950000]
func.func @main(%n: index, %mask: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c127 = arith.constant 127 : index
  %zero = arith.constant 0 : i64
  %total = memref.alloca() : memref<i64>
  memref.store %zero, %total[] : memref<i64>
  scf.for %i = %c0 to %n step %c1 {
    memref.alloca_scope {
      %scratch = memref.alloca() : memref<128xi64>
      %to = arith.andi %i, %c127 : index
      %from = arith.andi %i, %mask : index
      %term = arith.index_cast %i : index to i64
      memref.store %term, %scratch[%to] : memref<128xi64>
      %back = memref.load %scratch[%from] : memref<128xi64>
      %old = memref.load %total[] : memref<i64>
      %new = arith.addi %old, %back : i64
      memref.store %new, %total[] : memref<i64>
    }
  }
  %sum = memref.load %total[] : memref<i64>
  return %sum : i64
}
