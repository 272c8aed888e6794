// RUN: %opt %s --split-input-file --verify-diagnostics --pass-pipeline='builtin.module(batch{function=f sizes=dynamic shared=1})'

// expected-error @+2 {{can't batch @f: there is no such function}}
// expected-note @+1 {{the module's functions include g, h}}
module {
  func.func private @g()
  func.func private @h()
}

// -----

// expected-error @+1 {{can't batch @f: several nested modules have such a function}}
module {
  module { func.func private @f() }
  module { func.func private @f() }
}

// -----

// expected-error @+1 {{can't batch @f: 'shared' holds 1, which is out of range for 1 argument(s)}}
func.func private @f(f64)

// -----

// expected-error @+1 {{can't batch @f: the name @batched_f is taken; choose another with 'name'}}
func.func private @f(f64, f64)
// expected-note @+1 {{it is taken here}}
func.func @batched_f() { return }

// -----

// expected-error @+1 {{argument 0 has type 'tensor<*xf64>', which can't take a batch axis}}
func.func private @f(tensor<*xf64>, tensor<*xf64>)

// -----

// expected-error @+1 {{result 0 has type 'memref<4xf64, strided<[2]>>', which can't take a batch axis}}
func.func private @f(f64, f64) -> memref<4xf64, strided<[2]>>

// -----

// expected-error @+1 {{can't batch @f: the shape of result 1 would differ by lane}}
func.func @f(%n: index, %t: tensor<8xf64>) -> (index, tensor<?xf64>) {
  %0 = tensor.extract_slice %t[0] [%n] [1] : tensor<8xf64> to tensor<?xf64>
  // expected-note @+1 {{share the arguments that decide this shape, or pad it to one size}}
  %1 = arith.negf %0 : tensor<?xf64>
  return %n, %1 : index, tensor<?xf64>
}

// -----

func.func private @make(%n: index) -> tensor<?xf64> {
  %0 = tensor.empty(%n) : tensor<?xf64>
  return %0 : tensor<?xf64>
}

// expected-error @+1 {{the shape of result 0 would differ by lane}}
func.func @f(%n: index, %unused: f64) -> tensor<?xf64> {
  // expected-note @+1 {{share the arguments}}
  %0 = call @make(%n) : (index) -> tensor<?xf64>
  return %0 : tensor<?xf64>
}

// -----

// expected-error @+1 {{the shape of result 0 would differ by lane}}
func.func @f(%c: i1, %t: tensor<?xf64>) -> tensor<?xf64> {
  // expected-note @+1 {{share the arguments}}
  %0 = scf.if %c -> tensor<?xf64> {
    %1 = tensor.concat dim(0) %t, %t : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
    scf.yield %1 : tensor<?xf64>
  } else {
    scf.yield %t : tensor<?xf64>
  }
  return %0 : tensor<?xf64>
}

// -----

// expected-error @+1 {{the shape of result 0 would differ by lane}}
func.func @f(%n: index, %t: tensor<?xf64>) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-note @+1 {{share the arguments}}
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<?xf64> {
    %1 = tensor.concat dim(0) %a, %t : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
    scf.yield %1 : tensor<?xf64>
  }
  return %0 : tensor<?xf64>
}

// -----

// expected-error @+1 {{the shape of result 0 would differ by lane}}
func.func @f(%n: i32, %t: tensor<?xf64>) -> tensor<?xf64> {
  %one = arith.constant 1 : i32
  // expected-note @+1 {{share the arguments}}
  %0:2 = scf.while (%left = %n, %a = %t) : (i32, tensor<?xf64>) -> (i32, tensor<?xf64>) {
    %more = arith.cmpi sge, %left, %one : i32
    scf.condition(%more) %left, %a : i32, tensor<?xf64>
  } do {
  ^bb0(%left: i32, %a: tensor<?xf64>):
    %fewer = arith.subi %left, %one : i32
    %1 = tensor.concat dim(0) %a, %t : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
    scf.yield %fewer, %1 : i32, tensor<?xf64>
  }
  return %0#1 : tensor<?xf64>
}

// -----

func.func private @g(f64) -> f64
func.func @f(%x: f64, %y: f64) {
  // expected-error @+1 {{can't batch @g: a dynamic size is read from a batched argument, and there is none}}
  %0 = enzyme.batch @g(%x) <batch_shape = [?]> : (f64) -> tensor<?xf64>
  return
}

// -----

llvm.func @g()
func.func @f(%x: f64, %y: f64) {
  // expected-error @+1 {{can't batch @g: it is no func.func}}
  enzyme.batch @g() <batch_shape = [2]> : () -> ()
  return
}

// -----

func.func private @g(%x: f64) -> f64 {
  return %x : f64
}
func.func @f(%x: f64, %xs: tensor<2xf64>) {
  // expected-error @+1 {{can't batch @g: result 0 may differ by lane, so its type needs the batch axes}}
  %0 = enzyme.batch @g(%xs) <batch_shape = [2]> : (tensor<2xf64>) -> f64
  return
}
