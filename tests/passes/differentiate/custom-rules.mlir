// An attribute by which Enzyme would take another derivative is an error, after batching too.
// RUN: %opt %s --pass-pipeline='builtin.module(batch,differentiate{function=f})' --split-input-file --verify-diagnostics
// RUN: %opt %s --pass-pipeline='builtin.module(batch,differentiate{function=f mode=forward})' --split-input-file --verify-diagnostics

func.func private @round(%x: f64) -> f64 attributes {enzyme.custom_rule = @straight_through} {
  %y = math.floor %x : f64
  return %y : f64
}
// expected-note @below {{while differentiating 'f'}}
func.func @f(%x: f64) -> f64 {
  // expected-error @below {{cannot differentiate 'round', as its attribute 'enzyme.custom_rule' is not supported}}
  %y = call @round(%x) : (f64) -> f64
  return %y : f64
}

// -----

// expected-error @below {{cannot differentiate 'f', as its attribute 'enzyme.custom_rule' is not supported}}
func.func @f(%x: f64) -> f64 attributes {enzyme.custom_rule = [@one, @other]} {
  return %x : f64
}

// -----

func.func private @round(%x: f64) -> f64 attributes {enzyme.custom_rule = @straight_through} {
  %y = math.floor %x : f64
  return %y : f64
}
// expected-note @below {{while differentiating 'f'}}
func.func @f(%xs: tensor<2xf64>, %i: index) -> f64 {
  // expected-error @below {{cannot differentiate 'batched_round', as its attribute 'enzyme.custom_rule'}}
  %ys = enzyme.batch @round(%xs) <batch_shape = [2]> : (tensor<2xf64>) -> tensor<2xf64>
  %y = tensor.extract %ys[%i] : tensor<2xf64>
  return %y : f64
}

// -----

func.func private @g(%x: f64 {enzyme.inactive}) -> f64 {
  return %x : f64
}
// expected-note @below 2 {{while differentiating 'f'}}
func.func @f(%x: f64, %n: index) -> f64 {
  // expected-error @below {{cannot differentiate 'g', as its attribute 'enzyme.inactive'}}
  %y = call @g(%x) : (f64) -> f64
  // expected-error @below {{cannot differentiate 'scf.for', as its attribute 'enzyme.fixed_point'}}
  %z = scf.for %i = %n to %n step %n iter_args(%a = %y) -> f64 {
    scf.yield %a : f64
  } {enzyme.fixed_point}
  return %z : f64
}

// -----

func.func @f(%m: memref<f64>) {
  return
}
func.func @caller(%m: memref<f64>) {
  // expected-error @below {{'atomic_add' is not supported}}
  enzyme.autodiff @f(%m, %m) {activity = [#enzyme<activity enzyme_dup>], ret_activity = [], atomic_add = true} : (memref<f64>, memref<f64>) -> ()
  return
}

// -----

// A rule that no derivative needs, and a mere hint, are fine.
func.func private @round(%x: f64) -> f64 attributes {enzyme.custom_rule = @straight_through} {
  %y = math.floor %x : f64
  return %y : f64
}
func.func @f(%x: f64 {enzyme.tag = "x"}, %n: index) -> f64 {
  %half = arith.constant 0.5 : f64
  %c = call @round(%half) : (f64) -> f64
  %z = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f64 {
    %b = arith.mulf %a, %c : f64
    scf.yield %b : f64
  } {enzyme.disable_mincut}
  return %z : f64
}
