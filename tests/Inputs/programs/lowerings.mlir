// An affine ceildiv rounds the exact quotient up, so -2^63 over 10 is negative.
// ARGS: -9223372036854775808
// RESULTS: [-922337203685477580]
func.func @main(%lowest: index) -> index {
  %tens = affine.apply affine_map<(v) -> (v ceildiv 10)>(%lowest)
  return %tens : index
}

// -----

// index.ceildivs rounds the exact quotient up, so -2^63 over 1024 is -2^53.
// ARGS: -9223372036854775808 ; 1024
// RESULTS: [-9007199254740992]
func.func @main(%lowest: index, %page: index) -> index {
  %pages = index.ceildivs %lowest, %page
  return %pages : index
}

// -----

// scf.index_switch compares the whole index, so 2^32 + 2 takes the default.
// ARGS: 4294967298
// RESULTS: [-1]
func.func @main(%code: index) -> i32 {
  %r = scf.index_switch %code -> i32
  case 2 {
    %two = arith.constant 200 : i32
    scf.yield %two : i32
  }
  default {
    %other = arith.constant -1 : i32
    scf.yield %other : i32
  }
  return %r : i32
}

// -----

// From 0 to 125 by 10 is 13 trips, although the next counter would not fit an i8.
// ARGS:
// RESULTS: [13]
func.func @main() -> i32 {
  %lower = arith.constant 0 : i8
  %upper = arith.constant 125 : i8
  %step = arith.constant 10 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %trips = scf.for %i = %lower to %upper step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %trips : i32
}

// -----

// The two neighbours of a tenth in f32, as bits.
// ARGS: 0.1
// RESULTS: [1036831948, 1036831949]
func.func @main(%x: f64) -> (i32, i32) {
  %below = arith.truncf %x downward : f64 to f32
  %above = arith.truncf %x upward : f64 to f32
  %below_bits = arith.bitcast %below : f32 to i32
  %above_bits = arith.bitcast %above : f32 to i32
  return %below_bits, %above_bits : i32, i32
}

// -----

// log1p and expm1 keep a tiny argument.
// ARGS: 1.0e-20
// RESULTS: [1.0, 1.0]
func.func @main(%x: f64) -> (f64, f64) {
  %log = math.log1p %x : f64
  %exp = math.expm1 %x : f64
  %a = arith.divf %log, %x : f64
  %b = arith.divf %exp, %x : f64
  return %a, %b : f64, f64
}

// -----

// The other rounding modes, on a negative number and on a tie.
// ARGS: -0.1 ; 1.00048828125
// RESULTS: [-1110651700, -1110651699, -1110651700, 15361, 15360]
func.func @main(%x: f64, %tie: f32) -> (i32, i32, i32, i16, i16) {
  %0 = arith.truncf %x toward_zero : f64 to f32
  %1 = arith.truncf %x downward : f64 to f32
  %2 = arith.truncf %x upward : f64 to f32
  %3 = arith.truncf %tie to_nearest_away : f32 to f16
  %4 = arith.truncf %tie to_nearest_even : f32 to f16
  %a = arith.bitcast %0 : f32 to i32
  %b = arith.bitcast %1 : f32 to i32
  %c = arith.bitcast %2 : f32 to i32
  %d = arith.bitcast %3 : f16 to i16
  %e = arith.bitcast %4 : f16 to i16
  return %a, %b, %c, %d, %e : i32, i32, i32, i16, i16
}

// -----

// An unsigned counter with bounds that are known only at run time: 200, 230.
// ARGS: -56 ; -6 ; 30
// RESULTS: [430]
func.func @main(%lower: i8, %upper: i8, %step: i8) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = scf.for unsigned %i = %lower to %upper step %step iter_args(%n = %zero) -> i32 : i8 {
    %wide = arith.extui %i : i8 to i32
    %next = arith.addi %n, %wide : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// Each division of the least integer rounds as its name says.
// ARGS: -128 ; 3
// RESULTS: [-42, -43, 43]
func.func @main(%x: i8, %y: i8) -> (i8, i8, i8) {
  %a = arith.ceildivsi %x, %y : i8
  %b = arith.floordivsi %x, %y : i8
  %c = arith.ceildivui %x, %y : i8
  return %a, %b, %c : i8, i8, i8
}

// -----

// Floats of 8 bits convert to and from wider ones, rounding to nearest.
// ARGS: 1.1 ; 300.0
// RESULTS: [1.125, 320.0, 2.25]
func.func @main(%x: f32, %y: f32) -> (f32, f32, f32) {
  %0 = arith.truncf %x : f32 to f8E4M3FN
  %1 = arith.truncf %y : f32 to f8E5M2
  %2 = arith.addf %0, %0 : f8E4M3FN
  %a = arith.extf %0 : f8E4M3FN to f32
  %b = arith.extf %1 : f8E5M2 to f32
  %c = arith.extf %2 : f8E4M3FN to f32
  return %a, %b, %c : f32, f32, f32
}

// -----

// Only some conversions would heed this layout.
// ERROR: the data layout makes 'index' 32 bits wide
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
  func.func @main() -> index {
    %size = index.sizeof
    return %size : index
  }
}
