// Appends to a buffer that doubles when full; runs without and with growth.
!vec = memref<?xf32>

func.func @run(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %f2 = arith.constant 2.0 : f32
  %start = memref.alloc(%c2) : !vec
  %full = scf.for %i = %c0 to %n step %c1 iter_args(%cur = %start) -> !vec {
    %room = memref.dim %cur, %c0 : !vec
    %tight = arith.cmpi eq, %i, %room : index
    %next = scf.if %tight -> !vec {
      %twice = arith.muli %room, %c2 : index
      %grown = memref.realloc %cur(%twice) : !vec to !vec
      scf.yield %grown : !vec
    } else {
      scf.yield %cur : !vec
    }
    memref.store %f2, %next[%i] : !vec
    scf.yield %next : !vec
  }
  %last = arith.subi %n, %c1 : index
  %x = memref.load %full[%c0] : !vec
  %y = memref.load %full[%last] : !vec
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}

func.func @main() -> f32 {
  %few = arith.constant 2 : index
  %many = arith.constant 9 : index
  %scale = arith.constant 100.0 : f32
  %a = call @run(%few) : (index) -> f32
  %b = call @run(%many) : (index) -> f32
  %high = arith.mulf %a, %scale : f32
  %sum = arith.addf %high, %b : f32
  return %sum : f32
}
