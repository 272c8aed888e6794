// A while loop keeps the last two Fibonacci buffers; runs zero and six trips.
!buf = memref<8xf32>

func.func @run(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f1 = arith.constant 1.0 : f32
  %seed = memref.alloc() : !buf
  linalg.fill ins(%f1 : f32) outs(%seed : !buf)
  %r:3 = scf.while (%i = %c0, %old = %seed, %cur = %seed) : (index, !buf, !buf) -> (index, !buf, !buf) {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %i, %old, %cur : index, !buf, !buf
  } do {
  ^bb0(%i: index, %old: !buf, %cur: !buf):
    %next = memref.alloc() : !buf
    linalg.add ins(%old, %cur : !buf, !buf) outs(%next : !buf)
    %j = arith.addi %i, %c1 : index
    scf.yield %j, %cur, %next : index, !buf, !buf
  }
  %x = memref.load %r#2[%c0] : !buf
  return %x : f32
}

func.func @main() -> f32 {
  %few = arith.constant 0 : index
  %many = arith.constant 6 : index
  %scale = arith.constant 100.0 : f32
  %a = call @run(%few) : (index) -> f32
  %b = call @run(%many) : (index) -> f32
  %high = arith.mulf %a, %scale : f32
  %sum = arith.addf %high, %b : f32
  return %sum : f32
}
