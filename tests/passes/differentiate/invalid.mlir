// RUN: %opt %s --pass-pipeline='builtin.module(differentiate{function=f mode=reverse})' --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func private @leaf(%x: f64) -> f64 {
  // expected-error @below {{no derivative rule for 'other.op'}}
  %0 = "other.op"(%x) : (f64) -> f64
  return %0 : f64
}
func.func private @kept(%x: f64) -> f64 attributes {no_inline} {
  // expected-note @below {{called from here}}
  %0 = call @leaf(%x) : (f64) -> f64
  return %0 : f64
}
func.func private @inlined(%x: f64) -> f64 {
  // expected-note @below {{called from here}}
  %0 = call @kept(%x) : (f64) -> f64
  return %0 : f64
}
// expected-note @below {{while differentiating 'f'; to treat a value as constant, pass it through 'enzyme.ignore_derivatives'}}
func.func @f(%x: f64) -> f64 {
  // expected-note @below {{called from here}}
  %0 = call @inlined(%x) : (f64) -> f64
  return %0 : f64
}

// -----

func.func private @external(f64) -> f64
// expected-note @below {{while differentiating 'f'}}
func.func @f(%x: f64) -> f64 {
  // expected-error @below {{cannot differentiate a call to 'external', which has no body}}
  %0 = call @external(%x) : (f64) -> f64
  return %0 : f64
}

// -----

func.func private @external(memref<f64>)
// expected-note @below {{while differentiating 'f'}}
func.func @f(%m: memref<f64>) {
  // expected-error @below {{cannot differentiate a call to 'external', which has no body}}
  call @external(%m) : (memref<f64>) -> ()
  return
}

// -----

// What needs no derivative needs no rule.
func.func private @print(f64)
func.func private @show(memref<f64> {bufferization.access = "read"})
func.func private @external(f64) -> f64
func.func @f(%x: f64, %m: memref<f64>, %n: i32) -> (f64, i1) {
  call @print(%x) : (f64) -> ()
  call @show(%m) : (memref<f64>) -> ()
  %0 = "other.op"(%n) : (i32) -> f64
  %1 = call @external(%x) : (f64) -> f64
  %2 = arith.cmpf olt, %1, %0 : f64
  %3 = arith.mulf %0, %x : f64
  return %3, %2 : f64, i1
}

// -----

// expected-note @below {{while differentiating 'f'}}
func.func @f(%x: f64, %mask: i64) -> f64 {
  %0 = arith.bitcast %x : f64 to i64
  %1 = arith.andi %0, %mask : i64
  // expected-error @below {{no derivative rule for 'arith.bitcast'}}
  %2 = arith.bitcast %1 : i64 to f64
  return %2 : f64
}

// -----

// expected-note @below {{while differentiating 'f'}}
func.func @f(%x: f64, %p: !llvm.ptr) -> f64 {
  // expected-error @below {{no derivative rule for 'llvm.store'}}
  llvm.store %x, %p : f64, !llvm.ptr
  // expected-error @below {{no derivative rule for 'llvm.load'}}
  %0 = llvm.load %p : !llvm.ptr -> f64
  return %0 : f64
}

// -----

memref.global "private" @state : memref<f64> = dense<0.0>
func.func private @save(%x: f64) attributes {no_inline} {
  %state = memref.get_global @state : memref<f64>
  memref.store %x, %state[] : memref<f64>
  return
}
// expected-note @below {{while differentiating 'f'}}
func.func @f(%x: f64) -> f64 {
  call @save(%x) : (f64) -> ()
  // expected-error @below {{cannot differentiate through a mutable global}}
  %state = memref.get_global @state : memref<f64>
  %0 = memref.load %state[] : memref<f64>
  return %0 : f64
}

// -----

// expected-note @below {{while differentiating 'f'}}
func.func @f(%x: tensor<2xf64, "sparse">, %i: index) -> f64 {
  // expected-error @below {{cannot differentiate a tensor that is unranked or has an encoding}}
  %0 = tensor.extract %x[%i] : tensor<2xf64, "sparse">
  return %0 : f64
}

// -----

// expected-error @below {{argument 0 of 'f' can't have a derivative, as its type 'tensor<*xf64>' is unranked}}
func.func @f(%x: tensor<*xf64>) {
  return
}

// -----

// expected-error @below {{result 0 of 'f' can't have a derivative, as its type 'memref<f64>' can't take a seed}}
func.func @f(%m: memref<f64>) -> memref<f64> {
  return %m : memref<f64>
}

// -----

// expected-error @below {{'f' has no argument that holds floats}}
func.func @f(%n: i32) {
  return
}

// -----

// expected-error @below {{cannot differentiate 'f', which has no body}}
func.func private @f(f64) -> f64

// -----

// expected-error @below {{there is no function 'f' to differentiate}}
module {
  func.func private @unlike()
  // expected-note @below {{the nearest name is 'ff'}}
  func.func private @ff()
}

// -----

func.func @f(%x: f64) {
  return
}
// expected-error @below {{the name 'vjp_f' is taken; give the derivative another with the option 'name'}}
func.func private @vjp_f()

// -----

func.func @f(%x: f64) -> f64 {
  // expected-error @below {{the derivative of 'f' is needed to define 'f' itself}}
  %0 = enzyme.fwddiff @f(%x, %x) {activity = [#enzyme<activity enzyme_dup>], ret_activity = [#enzyme<activity enzyme_dupnoneed>]} : (f64, f64) -> f64
  return %0 : f64
}

// -----

func.func private @g(%p: !llvm.ptr) {
  return
}
func.func @f(%p: !llvm.ptr) {
  // expected-error @below {{argument 0 of 'g' can't have a derivative, as its type '!llvm.ptr' holds no floats}}
  enzyme.fwddiff @g(%p, %p) {activity = [#enzyme<activity enzyme_dup>], ret_activity = []} : (!llvm.ptr, !llvm.ptr) -> ()
  return
}

// -----

func.func private @g(%m: memref<f64>) {
  return
}
func.func @f(%m: memref<f64>) {
  // expected-error @below {{in reverse mode, a memref is 'enzyme_dup' and any other value 'enzyme_active'}}
  %0 = enzyme.autodiff @g(%m) {activity = [#enzyme<activity enzyme_active>], ret_activity = []} : (memref<f64>) -> memref<f64>
  return
}

// -----

func.func private @g(%x: f64, %m: memref<f64>) -> memref<f64> {
  return %m : memref<f64>
}
func.func @f(%x: f64, %d: tensor<2xf64>, %m: memref<f64>) {
  // expected-error @below {{cannot differentiate 'g' with a width above 1, as it returns a buffer}}
  %0 = enzyme.fwddiff @g(%x, %d, %m) {activity = [#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>], ret_activity = [#enzyme<activity enzyme_const>], width = 2}
      : (f64, tensor<2xf64>, memref<f64>) -> memref<f64>
  return
}

// -----

llvm.func @g(f64)
func.func @f(%x: f64) {
  // expected-error @below {{'g'}}
  enzyme.fwddiff @g(%x, %x) {activity = [#enzyme<activity enzyme_dup>], ret_activity = []} : (f64, f64) -> ()
  return
}

// -----

func.func @f(%x: f64, %c: i1) -> f64 {
  cf.cond_br %c, ^go, ^stop
^go:
  return %x : f64
^stop:
  // expected-error @below {{cannot differentiate a path that ends in 'other.throw'; end it in a return or in 'ub.unreachable'}}
  "other.throw"() : () -> ()
}

// -----

// expected-error @below {{cannot make a shadow for this argument, which receives active values}}
func.func private @g(%x: f64, %scratch: memref<*xf64>) -> f64 {
  %m = memref.cast %scratch : memref<*xf64> to memref<f64>
  memref.store %x, %m[] : memref<f64>
  %y = memref.load %m[] : memref<f64>
  return %y : f64
}
func.func @f(%x: f64, %scratch: memref<*xf64>) {
  // expected-note @below {{while differentiating 'g'}}
  %0 = enzyme.fwddiff @g(%x, %x, %scratch) {activity = [#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>], ret_activity = [#enzyme<activity enzyme_dupnoneed>]}
      : (f64, f64, memref<*xf64>) -> f64
  return
}

// -----

// A callee need not return.
func.func private @stop(%x: f64) -> f64 {
  ub.unreachable
}
func.func @f(%x: f64) -> f64 {
  %0 = call @stop(%x) : (f64) -> f64
  return %0 : f64
}

// -----

// No allocation has this layout.
!shifted = memref<4xf64, strided<[1], offset: 2>>
// expected-note @below {{while differentiating 'f'}}
func.func @f(%m: !shifted, %i: index) -> f64 {
  // expected-error @below {{no derivative rule for 'bufferization.clone'}}
  %copy = bufferization.clone %m : !shifted to !shifted
  %0 = memref.load %copy[%i] : !shifted
  return %0 : f64
}
