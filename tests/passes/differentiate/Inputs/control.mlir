func.func @branches(%x: f64, %t: tensor<?xf64>, %n: index) -> (f64, tensor<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %end = arith.addi %n, %c1 : index
  %r:2 = scf.for %i = %c0 to %end step %c1 iter_args(%s = %x, %u = %t) -> (f64, tensor<?xf64>) {
    %parity = arith.remui %i, %c2 : index
    %even = arith.cmpi eq, %parity, %c0 : index
    %next:2 = scf.if %even -> (f64, tensor<?xf64>) {
      %a = tensor.extract %u[%i] : tensor<?xf64>
      %p = arith.mulf %a, %s : f64
      scf.yield %p, %u : f64, tensor<?xf64>
    } else {
      %v = math.exp %u : tensor<?xf64>
      %w = tensor.insert %s into %v[%c0] : tensor<?xf64>
      scf.yield %x, %w : f64, tensor<?xf64>
    }
    %picked = scf.index_switch %i -> f64
    case 0 {
      %0 = math.sin %next#0 : f64
      scf.yield %0 : f64
    }
    case 3 {
      %0 = arith.mulf %next#0, %s : f64
      scf.yield %0 : f64
    }
    default {
      scf.yield %next#0 : f64
    }
    scf.yield %picked, %next#1 : f64, tensor<?xf64>
  }
  return %r#0, %r#1 : f64, tensor<?xf64>
}

func.func @bounds(%x: f64, %step: i8) -> (f64, f64, f64) {
  %low = arith.constant -101 : i8
  %high = arith.constant 100 : i8
  %wide = arith.constant 20 : i8
  %r = scf.for %i = %low to %high step %step iter_args(%s = %x) -> f64 : i8 {
    %w = arith.sitofp %i : i8 to f64
    %a = math.fma %s, %x, %w : f64
    %0 = math.sin %a : f64
    scf.yield %0 : f64
  }
  %never = scf.for %i = %high to %low step %step iter_args(%s = %x) -> f64 : i8 {
    %0 = math.sin %s : f64
    scf.yield %0 : f64
  }
  %u = scf.for unsigned %i = %high to %low step %wide iter_args(%s = %x) -> f64 : i8 {
    %0 = math.sin %s : f64
    scf.yield %0 : f64
  }
  return %r, %never, %u : f64, f64, f64
}

func.func @yielded_twice(%x: f64, %y: f64, %n: index) -> (f64, f64, f64, f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f64
  %r:4 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x, %c = %one, %d = %y) -> (f64, f64, f64, f64) {
    %p = math.fma %a, %b, %c : f64
    scf.yield %p, %p, %y, %one : f64, f64, f64, f64
  }
  return %r#0, %r#1, %r#2, %r#3 : f64, f64, f64, f64
}

func.func @nested(%t: tensor<?x?xf64>, %x: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?x?xf64>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> f64 {
    %rectangle = scf.for %j = %c1 to %n step %c1 iter_args(%b = %a) -> f64 {
      %triangle = scf.for %k = %c0 to %j step %c1 iter_args(%c = %b) -> f64 {
        %e = tensor.extract %t[%i, %k] : tensor<?x?xf64>
        %0 = math.fma %c, %e, %a : f64
        %1 = math.sin %0 : f64
        scf.yield %1 : f64
      }
      %0 = arith.mulf %triangle, %b : f64
      %1 = math.cos %0 : f64
      scf.yield %1 : f64
    }
    scf.yield %rectangle : f64
  }
  return %r : f64
}

func.func @recurrent(%w: tensor<?x?xf64>, %h0: tensor<?xf64>, %bias: tensor<?xf64>) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 11 : index
  %r = scf.for %i = %c0 to %steps step %c1 iter_args(%h = %h0) -> tensor<?xf64> {
    %0 = linalg.matvec ins(%w, %h : tensor<?x?xf64>, tensor<?xf64>) outs(%bias : tensor<?xf64>) -> tensor<?xf64>
    %1 = math.sin %0 : tensor<?xf64>
    scf.yield %1 : tensor<?xf64>
  }
  return %r : tensor<?xf64>
}

func.func @shrinking(%t: tensor<?xf64>, %n: index) -> tensor<1xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%u = %t) -> tensor<?xf64> {
    %size = tensor.dim %u, %c0 : tensor<?xf64>
    %less = arith.subi %size, %c1 : index
    %a = tensor.extract_slice %u[0] [%less] [1] : tensor<?xf64> to tensor<?xf64>
    %b = tensor.extract_slice %u[1] [%less] [1] : tensor<?xf64> to tensor<?xf64>
    %p = arith.mulf %a, %b : tensor<?xf64>
    scf.yield %p : tensor<?xf64>
  }
  %one = tensor.cast %r : tensor<?xf64> to tensor<1xf64>
  return %one : tensor<1xf64>
}

// Long enough for the stacks to grow.
func.func @while(%x: f64, %t: tensor<2xf64>) -> (f64, tensor<2xf64>) {
  %c0 = arith.constant 0 : index
  %limit = arith.constant 40.0 : f64
  %r:3 = scf.while (%s = %x, %u = %t) : (f64, tensor<2xf64>) -> (tensor<2xf64>, f64, f64) {
    %wave = math.sin %s : f64
    %more = arith.cmpf olt, %s, %limit : f64
    scf.condition(%more) %u, %s, %wave : tensor<2xf64>, f64, f64
  } do {
  ^bb0(%u: tensor<2xf64>, %s: f64, %wave: f64):
    %v = math.cos %u : tensor<2xf64>
    %e = tensor.extract %v[%c0] : tensor<2xf64>
    %next = math.fma %e, %x, %s : f64
    scf.yield %next, %v : f64, tensor<2xf64>
  }
  return %r#2, %r#0 : f64, tensor<2xf64>
}

func.func @forall(%t: tensor<4xf64>, %o: tensor<6xf64>) -> tensor<6xf64> {
  %r = scf.forall (%i) = (0) to (4) step (2) shared_outs(%out = %o) -> tensor<6xf64> {
    %a = tensor.extract_slice %t[%i] [2] [1] : tensor<4xf64> to tensor<2xf64>
    %b = tensor.extract_slice %out[%i] [2] [1] : tensor<6xf64> to tensor<2xf64>
    %p = arith.mulf %a, %b : tensor<2xf64>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %p into %out[%i] [2] [1] : tensor<2xf64> into tensor<6xf64>
    }
  }
  return %r : tensor<6xf64>
}

// The loop has two entries and two exits.
func.func @irreducible(%x: f64, %y: f64, %n: i32) -> f64 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %less = arith.cmpf olt, %x, %y : f64
  cf.cond_br %less, ^even(%x, %n : f64, i32), ^odd(%y, %n : f64, i32)
^even(%a: f64, %i: i32):
  %s = math.sin %a : f64
  %j = arith.subi %i, %c1 : i32
  cf.switch %j : i32, [default: ^odd(%s, %j : f64, i32), 0: ^early]
^odd(%b: f64, %k: i32):
  %p = arith.mulf %b, %y : f64
  %done = arith.cmpi eq, %k, %c0 : i32
  cf.cond_br %done, ^late, ^even(%p, %k : f64, i32)
^early:
  %r = arith.mulf %s, %x : f64
  return %r : f64
^late:
  return %p : f64
}

func.func @region(%x: f64, %c: i1) -> f64 {
  %r = scf.execute_region -> f64 {
    cf.cond_br %c, ^sine, ^done(%x : f64)
  ^sine:
    %s = math.sin %x : f64
    cf.br ^done(%s : f64)
  ^done(%v: f64):
    scf.yield %v : f64
  }
  return %r : f64
}

func.func private @times(%a: f64, %b: f64) -> f64 {
  %r = arith.mulf %a, %b : f64
  return %r : f64
}

func.func @tree(%x: f64, %n: i32) -> f64 {
  %c0 = arith.constant 0 : i32
  %leaf = arith.cmpi sle, %n, %c0 : i32
  %r = scf.if %leaf -> f64 {
    scf.yield %x : f64
  } else {
    %a = func.call @subtree(%x, %n) : (f64, i32) -> f64
    %b = func.call @subtree(%a, %n) : (f64, i32) -> f64
    %p = func.call @times(%a, %b) : (f64, f64) -> f64
    scf.yield %p : f64
  }
  return %r : f64
}

func.func private @subtree(%x: f64, %n: i32) -> f64 {
  %c1 = arith.constant 1 : i32
  %m = arith.subi %n, %c1 : i32
  %c = math.cos %x : f64
  %r = call @tree(%c, %m) : (f64, i32) -> f64
  return %r : f64
}

func.func private @mix(%a: tensor<?xf64>, %b: tensor<?xf64>, %unused: f64) -> (tensor<?xf64>, tensor<?xf64>) attributes {no_inline} {
  %p = arith.mulf %a, %b : tensor<?xf64>
  return %p, %a : tensor<?xf64>, tensor<?xf64>
}

func.func @calls(%t: tensor<?xf64>, %s: f64) -> tensor<?xf64> {
  %0:2 = call @mix(%t, %t, %s) : (tensor<?xf64>, tensor<?xf64>, f64) -> (tensor<?xf64>, tensor<?xf64>)
  %1:2 = call @mix(%0#0, %0#1, %s) : (tensor<?xf64>, tensor<?xf64>, f64) -> (tensor<?xf64>, tensor<?xf64>)
  return %1#0 : tensor<?xf64>
}

// Both tensors get the same cotangent, and one of them is then updated.
func.func @shared_cotangent(%t: tensor<4xf64>, %v: tensor<4xf64>, %n: index) -> tensor<4xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.while (%a = %t, %b = %v, %i = %c0) : (tensor<4xf64>, tensor<4xf64>, index) -> (tensor<4xf64>, tensor<4xf64>, index) {
    %e = tensor.extract %b[%i] : tensor<4xf64>
    %s = math.sin %e : f64
    %u = tensor.insert %s into %a[%i] : tensor<4xf64>
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %u, %b, %i : tensor<4xf64>, tensor<4xf64>, index
  } do {
  ^bb0(%a: tensor<4xf64>, %b: tensor<4xf64>, %i: index):
    %sum = arith.addf %a, %b : tensor<4xf64>
    %wave = math.cos %sum : tensor<4xf64>
    %j = arith.addi %i, %c1 : index
    scf.yield %sum, %wave, %j : tensor<4xf64>, tensor<4xf64>, index
  }
  return %r#0 : tensor<4xf64>
}

func.func @tensor_branches(%t: tensor<?xf64>, %n: index) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^test(%t, %n : tensor<?xf64>, index)
^test(%u: tensor<?xf64>, %i: index):
  %done = arith.cmpi eq, %i, %c0 : index
  cf.cond_br %done, ^end, ^step
^step:
  %v = math.sin %u : tensor<?xf64>
  %j = arith.subi %i, %c1 : index
  cf.br ^test(%v, %j : tensor<?xf64>, index)
^end:
  return %u : tensor<?xf64>
}

func.func @dispatch(%t: tensor<2xf64>) -> tensor<2xf64> {
  %r = flow.dispatch.region -> (tensor<2xf64>) {
    %0 = math.exp %t : tensor<2xf64>
    flow.return %0 : tensor<2xf64>
  }
  return %r : tensor<2xf64>
}

func.func @call_in_body(%t: tensor<3xf64>, %n: i32) -> tensor<3xf64> {
  %r = linalg.map ins(%t : tensor<3xf64>) outs(%t : tensor<3xf64>) (%x: f64, %old: f64) {
    %0 = func.call @subtree(%x, %n) : (f64, i32) -> f64
    linalg.yield %0 : f64
  }
  return %r : tensor<3xf64>
}

func.func @unreachable_paths(%x: f64, %holds: i1) -> f64 {
  cf.cond_br %holds, ^go, ^stop
^go:
  %r = scf.execute_region -> f64 {
    cf.cond_br %holds, ^square, ^fail
  ^square:
    %0 = arith.mulf %x, %x : f64
    scf.yield %0 : f64
  ^fail:
    ub.unreachable
  }
  return %r : f64
^stop:
  ub.unreachable
}
