// A recursive function pushes its depth on a tape that a helper grows; the caller sums the tape.
!tape = memref<?xf32>

func.func private @push(%tape: !tape, %at: index, %x: f32) -> !tape {
  %c0 = arith.constant 0 : index
  %room = memref.dim %tape, %c0 : !tape
  %full = arith.cmpi eq, %at, %room : index
  %grown = scf.if %full -> !tape {
    %twice = arith.addi %room, %room : index
    %bigger = memref.realloc %tape(%twice) : !tape to !tape
    scf.yield %bigger : !tape
  } else {
    scf.yield %tape : !tape
  }
  memref.store %x, %grown[%at] : !tape
  return %grown : !tape
}

func.func private @record(%tape: !tape, %depth: index, %limit: index) -> !tape {
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %depth, %limit : index
  %last = scf.if %done -> !tape {
    scf.yield %tape : !tape
  } else {
    %bits = arith.index_cast %depth : index to i32
    %x = arith.sitofp %bits : i32 to f32
    %longer = func.call @push(%tape, %depth, %x) : (!tape, index, f32) -> !tape
    %next = arith.addi %depth, %c1 : index
    %rest = func.call @record(%longer, %next, %limit) : (!tape, index, index) -> !tape
    scf.yield %rest : !tape
  }
  return %last : !tape
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %f0 = arith.constant 0.0 : f32
  %empty = memref.alloc(%c1) : !tape
  %tape = call @record(%empty, %c0, %c10) : (!tape, index, index) -> !tape
  %sum = scf.for %i = %c0 to %c10 step %c1 iter_args(%acc = %f0) -> f32 {
    %x = memref.load %tape[%i] : !tape
    %next = arith.addf %acc, %x : f32
    scf.yield %next : f32
  }
  return %sum : f32
}
