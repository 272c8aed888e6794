// PASSES: math-uplift-to-fma, math-sincos-fusion, convert-math-to-libm
func.func @f(%x: f32) -> f32 {
  %sin = math.sin %x : f32
  %cos = math.cos %x : f32
  %product = arith.mulf %sin, %cos fastmath<fast> : f32
  %r = arith.addf %product, %x fastmath<fast> : f32
  return %r : f32
}
// -----
// PASSES: arith-emulate-unsupported-floats{source-types=bf16 target-type=f32}
func.func @f(%x: bf16) -> bf16 {
  %r = arith.addf %x, %x : bf16
  return %r : bf16
}
// -----
// PASSES: arith-unsigned-when-equivalent, arith-int-range-narrowing{int-bitwidths-supported=16}
func.func @f(%a: i8, %b: i8) -> (i32, i32) {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %sum = arith.addi %x, %y : i32
  %most = arith.maxsi %x, %y : i32
  return %sum, %most : i32, i32
}
// -----
// PASSES: convert-ub-to-llvm
func.func @f() -> i32 {
  %r = ub.poison : i32
  return %r : i32
}
// -----
// PASSES: convert-openmp-to-llvm
func.func @f() {
  omp.parallel {
    omp.terminator
  }
  return
}
// -----
// PASSES: llvm-add-comdats, llvm-legalize-for-export, set-llvm-module-datalayout{data-layout=e}
llvm.func linkonce @f(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^exit(%a : i32), ^exit(%b : i32)
^exit(%r: i32):
  llvm.return %r : i32
}
// -----
// PASSES: convert-math-to-apfloat, convert-arith-to-apfloat
func.func @f(%x: f8E4M3FN) -> f8E4M3FN {
  %size = math.absf %x : f8E4M3FN
  %twice = arith.addf %size, %size : f8E4M3FN
  return %twice : f8E4M3FN
}
