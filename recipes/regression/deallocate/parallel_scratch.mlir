// A forall loop and a parallel reduction each use a scratch buffer per iteration.
!buf = memref<8xf32>

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %f0 = arith.constant 0.0 : f32
  %f3 = arith.constant 3.0 : f32
  %out = memref.alloc() : !buf
  scf.forall (%i) in (8) {
    %scratch = memref.alloc() : !buf
    linalg.fill ins(%f3 : f32) outs(%scratch : !buf)
    %x = memref.load %scratch[%i] : !buf
    memref.store %x, %out[%i] : !buf
  }
  %sum = scf.parallel (%i) = (%c0) to (%c8) step (%c1) init (%f0) -> f32 {
    %twice = memref.alloc() : !buf
    linalg.add ins(%out, %out : !buf, !buf) outs(%twice : !buf)
    %x = memref.load %twice[%i] : !buf
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }
  }
  return %sum : f32
}
