# The conversions to the LLVM dialect, and the expansions that come before them.
#
# A conversion leaves casts at the borders of what it converts, if the program has
# types that LLVM spells differently: builtin.<convertible-type>.

convert-arith-to-llvm:
  removes: [arith on buffers]
  keeps: [arith.scaling_extf, arith.scaling_truncf]
  # Their bodies must hold arith ops.
  rejects: [linalg.matmul, linalg.batch_matmul]
  may-create: [llvm]
  cases:
    - {has: [builtin.<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
  options: {index-bitwidth: {agrees-on: 64}}
convert-cf-to-llvm:
  removes: [cf on buffers]
  may-create: [llvm]
  cases:
    - {has: [builtin.<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
  options: {index-bitwidth: {agrees-on: 64}}
convert-func-to-llvm:
  removes: [func on buffers]
  may-create: [llvm, llvm.func]
  cases:
    - {has: [builtin.<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
  options: {index-bitwidth: {agrees-on: 64}}
convert-index-to-llvm:
  removes: [index]
  may-create: [llvm, builtin.unrealized_conversion_cast]
  options: {index-bitwidth: {agrees-on: 64}}
convert-ub-to-llvm:
  removes: [ub on buffers]
  may-create: [llvm]
  cases:
    - {has: [builtin.<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
  options: {index-bitwidth: {agrees-on: 64}}
finalize-memref-to-llvm:
  removes: [memref]
  keeps: [memref.subview, memref.expand_shape, memref.collapse_shape, memref.realloc, memref.dma_start,
          memref.dma_wait, memref.<non-strided-layout>]
  may-create: [llvm, builtin.unrealized_conversion_cast]
  rarely-creates: [llvm.func, arith]
  options: {index-bitwidth: {agrees-on: 64}}
convert-vector-to-llvm:
  removes: [vector on buffers]
  keeps: [vector.<general-transfer>, vector.multi_reduction]
  may-remove: [vector.<general-transfer>]
  may-create: [llvm, arith, ub.poison]
  rarely-creates: [memref, vector.mask, vector.transfer_read on buffers, vector.transfer_write on buffers, scf.if]
  cases:
    - {has: [builtin.<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
convert-math-to-llvm:
  removes: [math on buffers]
  keeps: [math.acosh, math.asinh, math.atanh, math.cbrt, math.erf, math.erfc, math.ipowi,
          math.isinf, math.isnormal, math.clampf]
  may-create: [llvm]
  rarely-creates: [builtin.unrealized_conversion_cast, arith.constant]
convert-math-to-libm:
  removes: [math.absf, math.acos, math.acosh, math.asin, math.asinh, math.atan, math.atan2, math.atanh,
            math.cbrt, math.ceil, math.cos, math.cosh, math.erf, math.erfc, math.exp, math.exp2,
            math.expm1, math.floor, math.fma, math.log, math.log10, math.log1p, math.log2, math.powf,
            math.round, math.roundeven, math.rsqrt, math.sin, math.sinh, math.sqrt, math.tan,
            math.tanh, math.trunc]
  rejects: [math.absi, math.clampf, math.copysign, math.ctlz, math.cttz, math.ctpop, math.fpowi,
            math.ipowi, math.isfinite, math.isinf, math.isnan, math.isnormal]
  advice: it fails on any math op that libm lacks, so run `convert-math-to-llvm` first
  may-remove: [math]
  may-create: [func.func, func.call]
  rarely-creates: [arith, vector]
convert-math-to-funcs:
  removes: [math.ipowi]
  needs: [math.ipowi, math.fpowi]
  may-remove: [math.fpowi, math.ctlz]
  may-create: [func.func, func.call, cf.br, cf.cond_br, cf.<loop>, arith]
  rarely-creates: [vector, scf]
math-expand-ops:
  kind: lowering
  needs: [math]
  may-remove: [math]
  may-create: [arith]
  rarely-creates: [math]
math-extend-to-supported-types: {kind: lowering, needs: [math], rarely-creates: [arith]}
math-uplift-to-fma: {needs: [arith.mulf], may-remove: [arith], rarely-creates: [math.fma]}
math-sincos-fusion: {needs: [math.sin], may-remove: [math], rarely-creates: [math.sincos]}
arith-expand:
  kind: lowering
  removes: [arith.ceildivsi, arith.ceildivui, arith.floordivsi, arith.maxsi, arith.maxui, arith.minsi,
            arith.minui, arith.maximumf, arith.minimumf, arith.maxnumf, arith.minnumf,
            arith.scaling_extf, arith.scaling_truncf]
  may-create: [arith]
  cases:
    - {option: include-bf16=true, may-remove: [arith.extf, arith.truncf]}
arith-emulate-unsupported-floats: {kind: lowering, needs: [arith], may-create: [arith]}
arith-emulate-wide-int:
  unknown: true
  options: {widest-int-supported: {power-of-two: true, min: 2}}
arith-unsigned-when-equivalent: {kind: cleanup, needs: [arith], may-remove: [arith], rarely-creates: [arith]}
arith-int-range-narrowing: {kind: cleanup, needs: [arith], simplifies: true, rarely-creates: [arith]}
convert-complex-to-llvm:
  removes: [complex.abs, complex.add, complex.constant, complex.create, complex.div, complex.im,
            complex.mul, complex.re, complex.sub]
  may-remove: [complex]
  may-create: [llvm, builtin.unrealized_conversion_cast]
convert-complex-to-standard:
  removes: [complex on buffers]
  keeps: [complex.create, complex.re, complex.im, complex.constant, complex.bitcast]
  may-create: [complex.create, complex.re, complex.im, arith]
  rarely-creates: [math]
  cases:
    - has: [complex.abs, complex.div, complex.exp, complex.log, complex.sqrt, complex.pow, complex.sin,
            complex.cos, complex.tanh, complex.angle]
      may-create: [math]
convert-complex-to-libm: {kind: lowering, needs: [complex], may-remove: [complex], rarely-creates: [func]}
convert-openmp-to-llvm:
  kind: lowering
  needs: [omp, arith on buffers, cf, memref, func on buffers]
  unknown: true
convert-to-llvm:
  removes: [arith on buffers, cf on buffers, func on buffers, index, ub on buffers, memref, math on buffers,
            complex.abs, complex.add, complex.constant, complex.create, complex.div, complex.im,
            complex.mul, complex.re, complex.sub]
  needs: [arith, cf, func, index, ub, memref, math, complex, vector, omp, gpu, nvvm, mpi, ptr, xevm]
  keeps: [arith.scaling_extf, arith.scaling_truncf, memref.subview, memref.expand_shape,
          memref.collapse_shape, memref.realloc, memref.dma_start, memref.dma_wait,
          memref.<non-strided-layout>, math.acosh, math.asinh, math.atanh, math.cbrt, math.erf,
          math.erfc, math.ipowi, math.isinf, math.isnormal, math.clampf]
  may-remove: [vector, complex, gpu, nvvm, mpi, ptr, xevm, builtin.unrealized_conversion_cast]
  may-create: [llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast]
  cases:
    - {option: filter-dialects, unknown: true}
  separable:
    only: [arith, builtin.unrealized_conversion_cast, cf, complex, func, index, llvm, math, memref, ub, vector]
    # Their messages become numbered globals.
    none: [cf.assert, vector.print]
    declares: [aligned_alloc, free, malloc, memrefCopy]
  # It has no index-bitwidth, and so always takes the default.
  options: {filter-dialects: {names: dialect}, index-bitwidth: {agrees-on: 64}}
reconcile-unrealized-casts:
  function-local: true
  kind: lowering
  needs: [builtin.unrealized_conversion_cast]
  removes: [builtin.unrealized_conversion_cast]
  # It can't remove those that border on unconverted ops.
  rarely-creates: [builtin.unrealized_conversion_cast]
llvm-request-c-wrappers: {needs: [func.func], idempotent: true}
llvm-legalize-for-export: {kind: cleanup, rarely-creates: [llvm]}
llvm-add-comdats: {kind: cleanup, needs: [llvm], rarely-creates: [llvm]}
ensure-debug-info-scope-on-llvm-func: {kind: cleanup, needs: [llvm]}
set-llvm-module-datalayout: {kind: cleanup}
