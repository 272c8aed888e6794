// Builds a list of buffers in one loop and sums them in a second.
!buf = memref<8xf32>

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %f0 = arith.constant 0.0 : f32
  %f4 = arith.constant 4.0 : f32
  %list = memref.alloc() : memref<3x!buf>
  scf.for %i = %c0 to %c3 step %c1 {
    %item = memref.alloc() : !buf
    linalg.fill ins(%f4 : f32) outs(%item : !buf)
    memref.store %item, %list[%i] : memref<3x!buf>
  }
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %f0) -> f32 {
    %item = memref.load %list[%i] : memref<3x!buf>
    %x = memref.load %item[%c0] : !buf
    %next = arith.addf %acc, %x : f32
    scf.yield %next : f32
  }
  return %sum : f32
}
