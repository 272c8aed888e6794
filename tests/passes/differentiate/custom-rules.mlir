// A custom rule that can't be honoured is an error, after batching too.
// RUN: %opt %s --pass-pipeline='builtin.module(batch,differentiate{function=f})' --split-input-file --verify-diagnostics
// RUN: %opt %s --pass-pipeline='builtin.module(batch,differentiate{function=f mode=forward})' --split-input-file --verify-diagnostics

func.func private @round(%x: f64) -> f64 attributes {enzyme.custom_rule = @straight_through} {
  %y = math.floor %x : f64
  return %y : f64
}
// expected-note @below {{while differentiating 'f'}}
func.func @f(%x: f64) -> f64 {
  // expected-error @below {{cannot differentiate 'round', as its attribute 'enzyme.custom_rule' names no 'enzyme.custom_reverse_rule'}}
  %y = call @round(%x) : (f64) -> f64
  return %y : f64
}

// -----

// expected-error @below {{cannot differentiate 'f', as its attribute 'enzyme.custom_rule' names no 'enzyme.custom_reverse_rule'}}
func.func @f(%x: f64) -> f64 attributes {enzyme.custom_rule = [@one, @other]} {
  return %x : f64
}

// -----

func.func private @round(%x: f64) -> f64 attributes {enzyme.custom_rule = @straight_through} {
  %y = math.floor %x : f64
  return %y : f64
}
func.func @f(%xs: tensor<2xf64>, %i: index) -> f64 {
  // expected-error @below {{cannot differentiate 'round', as its attribute 'enzyme.custom_rule'}}
  %ys = enzyme.batch @round(%xs) <batch_shape = [2]> : (tensor<2xf64>) -> tensor<2xf64>
  %y = tensor.extract %ys[%i] : tensor<2xf64>
  return %y : f64
}

// -----

func.func private @g(%x: f64 {enzyme.inactive}) -> f64 {
  return %x : f64
}
// expected-note @below {{while differentiating 'f'}}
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

// expected-note @below {{it has '(f64) -> f64'}}
func.func private @rule(f64) -> f64
func.func private @g(f64) -> f64 attributes {pipeline_run.jvp = @rule}
func.func @f(%x: f64) -> f64 {
  // expected-error @below {{cannot use the custom rule of 'g': 'rule' must have the type '(f64, f64) -> (f64, f64)'}}
  %y = call @g(%x) : (f64) -> f64
  return %y : f64
}

// -----

func.func private @g(f64) -> f64 attributes {pipeline_run.vjp = @missing}
func.func @f(%x: f64) -> f64 {
  // expected-error @below {{@missing is not the name of a 'func.func'}}
  %y = call @g(%x) : (f64) -> f64
  return %y : f64
}

// -----

func.func private @g(memref<f64>) -> f64 attributes {pipeline_run.vjp = @f}
func.func @f(%m: memref<f64>) -> f64 {
  // expected-error @below {{it may take and return only numbers, vectors and ranked tensors}}
  %y = call @g(%m) : (memref<f64>) -> f64
  return %y : f64
}

// -----

func.func private @g(f64, f64) -> f64 attributes {enzyme.custom_rule = @first_only}
enzyme.custom_reverse_rule @first_only {
  enzyme.custom_reverse_rule.augmented_primal (%x: f64, %y: f64) -> f64 {
    enzyme.yield %x : f64
  }
  enzyme.custom_reverse_rule.reverse (%d: f64) -> f64 {
    enzyme.yield %d : f64
  }
  enzyme.yield
} attributes {activity = [#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>],
              ret_activity = [#enzyme<activity enzyme_active>]}
func.func @f(%x: f64) -> f64 {
  // expected-error @below {{no rule has the activities that this call needs}}
  %y = call @g(%x, %x) : (f64, f64) -> f64
  return %y : f64
}

// -----

enzyme.custom_reverse_rule @unbalanced {
  %cache = "enzyme.init"() : () -> !enzyme.Cache<f64>
  enzyme.custom_reverse_rule.augmented_primal (%x: f64) -> f64 {
    enzyme.yield %x : f64
  }
  enzyme.custom_reverse_rule.reverse (%d: f64) -> f64 {
    // expected-error @below {{a cache must be pushed in its augmented primal and popped in its reverse}}
    %x = "enzyme.pop"(%cache) : (!enzyme.Cache<f64>) -> f64
    enzyme.yield %x : f64
  }
  enzyme.yield
} attributes {activity = [#enzyme<activity enzyme_active>], ret_activity = [#enzyme<activity enzyme_active>]}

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
