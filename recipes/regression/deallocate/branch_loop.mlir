// A loop made of branches replaces its buffer on every trip; runs zero and five trips.
!buf = memref<8xf32>

func.func @run(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f1 = arith.constant 1.0 : f32
  %first = memref.alloc() : !buf
  linalg.fill ins(%f1 : f32) outs(%first : !buf)
  cf.br ^head(%c0, %first : index, !buf)
^head(%i: index, %cur: !buf):
  %more = arith.cmpi ult, %i, %n : index
  cf.cond_br %more, ^body, ^done
^body:
  %next = memref.alloc() : !buf
  linalg.add ins(%cur, %cur : !buf, !buf) outs(%next : !buf)
  %j = arith.addi %i, %c1 : index
  cf.br ^head(%j, %next : index, !buf)
^done:
  %x = memref.load %cur[%c0] : !buf
  return %x : f32
}

func.func @main() -> f32 {
  %few = arith.constant 0 : index
  %many = arith.constant 5 : index
  %scale = arith.constant 100.0 : f32
  %a = call @run(%few) : (index) -> f32
  %b = call @run(%many) : (index) -> f32
  %high = arith.mulf %a, %scale : f32
  %sum = arith.addf %high, %b : f32
  return %sum : f32
}
