// DEFINE: %{exec} = pipeline-run exec cleanup %s --entry
// The functions are opaque enough that `cleanup` leaves their allocations in.

// LLVM could remove all of these allocations, but they are the program's.
// RUN: %{exec} leak --arg 0 | FileCheck %s --check-prefix=LEAK
// LEAK: heap: 3 allocations, peak 448 bytes, leaked 48 bytes
func.func @leak(%i: index) -> (i8, memref<16xi8>) {
  %one = arith.constant 1 : i8
  %freed = memref.alloc() : memref<400xi8>
  %leaked = memref.alloc() : memref<48xi8>
  memref.store %one, %freed[%i] : memref<400xi8>
  %x = memref.load %freed[%i] : memref<400xi8>
  memref.store %x, %leaked[%i] : memref<48xi8>
  memref.dealloc %freed : memref<400xi8>
  %y = memref.load %leaked[%i] : memref<48xi8>
  %returned = memref.alloc() : memref<16xi8>
  return %y, %returned : i8, memref<16xi8>
}

// RUN: %{exec} read_late --arg 1.5 | FileCheck %s --check-prefix=LATE
// LATE: result 0: f32 = nan
func.func @read_late(%x: f32) -> f32 {
  %cell = memref.alloc() : memref<f32>
  memref.store %x, %cell[] : memref<f32>
  memref.dealloc %cell : memref<f32>
  %y = memref.load %cell[] : memref<f32>
  return %y : f32
}

// RUN: %{exec} free_twice --arg 1.5 2> %t || test $? -eq 1
// RUN: FileCheck %s --check-prefix=TWICE < %t
// TWICE: heap.mlir:[[@LINE+1]]:1: error: @free_twice misused the heap: double free of allocation 1 ({{[0-9]+}} bytes)
func.func @free_twice(%x: f32) -> f32 {
  %cell = memref.alloc() : memref<f32>
  memref.store %x, %cell[] : memref<f32>
  %y = memref.load %cell[] : memref<f32>
  memref.dealloc %cell : memref<f32>
  memref.dealloc %cell : memref<f32>
  return %y : f32
}

// RUN: not %{exec} free_argument --arg 1 2>&1 | FileCheck %s --check-prefix=ARGUMENT
// ARGUMENT: free of argument 0, which belongs to the caller
func.func @free_argument(%given: memref<f32>) {
  memref.dealloc %given : memref<f32>
  return
}

// RUN: not %{exec} allocate --arg -64 2>&1 | FileCheck %s --check-prefix=HUGE
// HUGE: out of memory: it asked for -64 bytes
func.func @allocate(%size: index) -> memref<?xi8> {
  %buffer = memref.alloc(%size) : memref<?xi8>
  return %buffer : memref<?xi8>
}
