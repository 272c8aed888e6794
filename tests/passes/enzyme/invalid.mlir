// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @missing(%x: tensor<2xf64>) {
  // expected-error @+1 {{refers to @f, which is no function}}
  %0 = enzyme.batch @f(%x) <batch_shape = [2]> : (tensor<2xf64>) -> tensor<2xf64>
  return
}

// -----

func.func @small(%x: tensor<0xf64>) {
  // expected-error @+1 {{has the size 0 in 'batch_shape'; a size must be at least 1}}
  %0 = enzyme.batch @small(%x) <batch_shape = [0]> : (tensor<0xf64>) -> tensor<0xf64>
  return
}

// -----

func.func @sizeless() {
  // expected-error @+1 {{needs at least one size}}
  enzyme.batch @sizeless() <batch_shape = []> : () -> ()
  return
}

// -----

func.func @misspelt() {
  // expected-error @+1 {{has no setting 'shape'}}
  enzyme.batch @misspelt() <shape = [2]> : () -> ()
  return
}

// -----

func.func @wrong_kind() {
  // expected-error @+1 {{attribute 'width' failed to satisfy constraint}}
  enzyme.fwddiff @wrong_kind() {activity = [], ret_activity = [], width = 0} : () -> ()
  return
}

// -----

// expected-note @+1 {{the op's type is '(tensor<2xf64>) -> tensor<2xf64>'}}
func.func private @f(f64) -> f64
func.func @operand(%x: tensor<3xf64>) {
  // expected-error @+1 {{operand 0 has type 'tensor<3xf64>', but needs 'tensor<2xf64>'}}
  %0 = enzyme.batch @f(%x) <batch_shape = [2]> : (tensor<3xf64>) -> tensor<2xf64>
  return
}

// -----

func.func private @f() -> tensor<*xf64>
func.func @unranked() {
  // expected-error @+1 {{can't put a leading axis on every type of @f}}
  %0 = enzyme.batch @f() <batch_shape = [2]> : () -> tensor<*xf64>
  return
}

// -----

func.func private @f(f64) -> f64
func.func @count(%x: f64) {
  // expected-error @+1 {{lists 0 in 'ret_activity', but the callee has 1 result(s)}}
  enzyme.fwddiff @f(%x) {activity = [#enzyme<activity enzyme_const>], ret_activity = []} : (f64) -> ()
  return
}

// -----

func.func private @f(f64)
func.func @active_forward(%x: f64) {
  // expected-error @+1 {{can't take enzyme_active for argument 0; use one of enzyme_const, enzyme_dup, enzyme_dupnoneed}}
  enzyme.fwddiff @f(%x) {activity = [#enzyme<activity enzyme_active>], ret_activity = []} : (f64) -> ()
  return
}

// -----

// expected-note @+1 {{the op's type is '(f64, f64) -> f64'}}
func.func private @f(f64) -> f64
func.func @no_seed(%x: f64) {
  // expected-error @+1 {{has 1 operand(s), but needs 2}}
  %0 = enzyme.autodiff @f(%x) {activity = [#enzyme<activity enzyme_active>], ret_activity = [#enzyme<activity enzyme_activenoneed>]} : (f64) -> f64
  return
}

// -----

// expected-note @+1 {{the op's type is '(f64, tensor<2xf64>) -> (f64, tensor<2xf64>)'}}
func.func private @f(f64) -> f64
func.func @narrow(%x: f64, %dx: tensor<2xf64>) {
  // expected-error @+1 {{result 1 has type 'f64', but needs 'tensor<2xf64>'}}
  %0:2 = enzyme.fwddiff @f(%x, %dx) {activity = [#enzyme<activity enzyme_dup>], ret_activity = [#enzyme<activity enzyme_dup>], width = 2} : (f64, tensor<2xf64>) -> (f64, f64)
  return
}

// -----

// expected-error @+1 {{enzyme_dupe}}
func.func private @f() attributes {activity = #enzyme<activity enzyme_dupe>}
