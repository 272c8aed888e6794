func.func @cube(%x: f64) -> f64 {
  %y = "poly.cube"(%x) : (f64) -> f64
  return %y : f64
}
