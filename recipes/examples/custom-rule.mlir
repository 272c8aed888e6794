// From the C library.
func.func private @cbrt(f64) -> f64 attributes {pipeline_run.jvp = @cbrt_jvp}

// dy = dx * y / (3 x)
func.func private @cbrt_jvp(%x: f64, %dx: f64) -> (f64, f64) {
  %three = arith.constant 3.0 : f64
  %y = call @cbrt(%x) : (f64) -> f64
  %thrice = arith.mulf %three, %x : f64
  %slope = arith.divf %y, %thrice : f64
  %dy = arith.mulf %dx, %slope : f64
  return %y, %dy : f64, f64
}

// The side of a cube.
func.func @side(%volume: f64) -> f64 {
  %side = call @cbrt(%volume) : (f64) -> f64
  return %side : f64
}

func.func private @round(%x: f64) -> f64 attributes {enzyme.custom_rule = @straight_through} {
  %y = math.roundeven %x : f64
  return %y : f64
}

enzyme.custom_reverse_rule @straight_through {
  enzyme.custom_reverse_rule.augmented_primal (%x: f64) -> f64 {
    %y = math.roundeven %x : f64
    enzyme.yield %y : f64
  }
  enzyme.custom_reverse_rule.reverse (%seed: f64) -> f64 {
    enzyme.yield %seed : f64
  }
  enzyme.yield
} attributes {activity = [#enzyme<activity enzyme_active>], ret_activity = [#enzyme<activity enzyme_active>]}

// Rounds, but passes the gradient on as if it didn't.
func.func @quantize(%x: f64) -> f64 {
  %y = call @round(%x) : (f64) -> f64
  return %y : f64
}
