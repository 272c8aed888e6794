# The conversions to the LLVM dialect, and the expansions that come before them.
#
# A conversion leaves casts at the borders of what it converts, if the program has
# types that LLVM spells differently: builtin.<convertible-type>.

convert-arith-to-llvm:
  role: conversion to LLVM
  removes: [arith on buffers]
  keeps: [arith.scaling_extf, arith.scaling_truncf]
  # Their bodies must hold arith ops.
  rejects: [linalg.matmul, linalg.batch_matmul]
  may-create: [llvm]
  cases:
    - {has: [builtin.<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
  options: {index-bitwidth: {agrees-on: 64}}
convert-cf-to-llvm:
  role: conversion to LLVM
  removes: [cf on buffers]
  may-create: [llvm]
  rarely-creates: [builtin.unrealized_conversion_cast]
  cases:
    - {has: [cf.<loop>], may-create: [builtin.unrealized_conversion_cast]}
  options: {index-bitwidth: {agrees-on: 64}}
convert-func-to-llvm:
  role: conversion to LLVM
  removes: [func on buffers]
  may-create: [llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast]
  cases:
    - {has: [func.<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
  options: {index-bitwidth: {agrees-on: 64}}
convert-index-to-llvm:
  role: conversion to LLVM
  removes: [index]
  may-create: [llvm, builtin.unrealized_conversion_cast]
  options: {index-bitwidth: {agrees-on: 64}}
convert-ub-to-llvm:
  role: conversion to LLVM
  removes: [ub on buffers]
  may-create: [llvm]
  rarely-creates: [builtin.unrealized_conversion_cast]
  cases:
    - {has: [ub.poison<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
  options: {index-bitwidth: {agrees-on: 64}}
finalize-memref-to-llvm:
  role: conversion to LLVM
  removes: [memref]
  keeps: [memref.subview, memref.expand_shape, memref.collapse_shape, memref.realloc, memref.dma_start,
          memref.dma_wait, memref.<non-strided-layout>]
  may-create: [llvm, builtin.unrealized_conversion_cast]
  rarely-creates: [llvm.func, arith]
  options: {index-bitwidth: {agrees-on: 64}}
convert-vector-to-llvm:
  role: conversion to LLVM
  folds: true
  removes: [vector on buffers]
  keeps: [vector.<general-transfer>, vector.print<of-vector>, vector.multi_reduction, vector.scan,
          vector.load<n-d>, vector.store<n-d>, vector.maskedload<n-d>, vector.maskedstore<n-d>]
  rejects: [vector.mask<masked-transfer>]
  may-create: [llvm]
  rarely-creates: [arith, memref, scf.if, ub.poison, vector.mask, builtin.unrealized_conversion_cast]
  cases:
    # These are built up in a vector that starts as poison.
    - has: [vector.broadcast<n-d>, vector.transpose, vector.shape_cast<n-d>, vector.bitcast<n-d>,
            vector.from_elements<n-d>, vector.gather<n-d>, vector.contract<n-d>]
      may-create: [ub.poison, ub.poison<convertible-type>]
    - has: [vector.contract, vector.outerproduct, vector.fma<n-d>, vector.extract_strided_slice<n-d>,
            vector.interleave<n-d>, vector.deinterleave<n-d>, vector.create_mask, vector.constant_mask, vector.step,
            vector.<out-of-bounds>, vector.print<narrow-integer>]
      may-create: [arith]
    - {has: [vector.<dynamic-bounds>], may-create: [memref.dim]}
    - {has: [vector.<convertible-type>], may-create: [builtin.unrealized_conversion_cast]}
    - {option: enable-x86vector=true, may-remove: [x86vector], rarely-creates: [x86vector]}
    - {option: enable-amx=true, may-remove: [amx], rarely-creates: [amx]}
    - {option: enable-arm-neon=true, may-remove: [arm_neon], rarely-creates: [arm_neon]}
    - {option: enable-arm-sve=true, may-remove: [arm_sve], rarely-creates: [arm_sve]}
convert-math-to-llvm:
  role: conversion to LLVM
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
            math.ipowi, math.isfinite, math.isinf, math.isnan, math.isnormal, math.sincos]
  advice: it fails on any math op that libm lacks, so run `convert-math-to-llvm` first
  may-remove: [math]
  may-create: [func.func, func.call]
  rarely-creates: [arith, vector]
  cases:
    - {has: [math.<of-vector>], may-create: [vector.extract, vector.insert, arith]}
convert-math-to-funcs:
  removes: [math.ipowi]
  needs: [math.ipowi, math.fpowi]
  may-remove: [math.fpowi, math.ctlz]
  may-create: [func.func, func.call, cf.br, cf.cond_br, cf.<loop>, arith]
  rarely-creates: [vector, scf]
math-expand-ops:
  kind: lowering
  needs: [math]
  folds: true
  may-remove: [math.acosh, math.asinh, math.atanh, math.ceil, math.clampf, math.cosh, math.ctlz, math.exp2, math.fma,
               math.fpowi, math.powf, math.round, math.roundeven, math.rsqrt, math.sinh, math.tan, math.tanh]
  rarely-removes: [math]
  rarely-creates: [math, arith]
  cases:
    - has: [math.acosh, math.asinh, math.atanh, math.cosh, math.exp2, math.rsqrt, math.sinh, math.tan, math.tanh]
      may-create: [math, arith]
    - {has: [math.ceil, math.round, math.roundeven], option: ops=null, may-create: [math.copysign, arith]}
  hazards:
    ceil-loses-sign:
      has: [math.ceil]
      option: ops=null
      effect: expands math.ceil so that it gives +0 where -0 is right
      report: https://github.com/llvm/llvm-project/issues/218111
math-extend-to-supported-types: {kind: lowering, needs: [math], rarely-creates: [arith]}
math-uplift-to-fma: {needs: [arith.mulf], simplifies: true, rarely-creates: [math.fma]}
math-sincos-fusion: {needs: [math.sin], simplifies: true, rarely-creates: [math.sincos]}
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
  kind: lowering
  rarely-removes: [arith]
  rarely-creates: [arith, vector]
  options: {widest-int-supported: {power-of-two: true, min: 2}}
arith-unsigned-when-equivalent: {kind: cleanup, needs: [arith], rarely-removes: [arith], rarely-creates: [arith]}
arith-int-range-narrowing: {kind: cleanup, needs: [arith], simplifies: true, rarely-creates: [arith]}
convert-complex-to-llvm:
  role: conversion to LLVM
  removes: [complex.abs, complex.add, complex.constant, complex.create, complex.div, complex.im,
            complex.mul, complex.re, complex.sub]
  rejects: [complex.angle, complex.atan2, complex.conj, complex.cos, complex.eq, complex.exp, complex.expm1,
            complex.log, complex.log1p, complex.neg, complex.neq, complex.pow, complex.powi, complex.rsqrt,
            complex.sign, complex.sin, complex.sqrt, complex.tan, complex.tanh]
  advice: it takes only the four basic operations and abs, so run `convert-complex-to-standard` first
  may-remove: [complex]
  may-create: [llvm, builtin.unrealized_conversion_cast]
convert-complex-to-standard:
  removes: [complex on buffers]
  keeps: [complex.create, complex.re, complex.im, complex.constant, complex.bitcast]
  rarely-creates: [complex.create, complex.re, complex.im, arith, math]
  cases:
    - has: [complex.add, complex.sub, complex.mul, complex.neg, complex.conj, complex.eq, complex.neq]
      may-create: [complex.re, complex.im, arith]
    - has: [complex.abs, complex.angle, complex.atan2, complex.cos, complex.div, complex.exp, complex.expm1, complex.log,
            complex.log1p, complex.pow, complex.powi, complex.rsqrt, complex.sign, complex.sin, complex.sqrt,
            complex.tan, complex.tanh]
      may-create: [complex.re, complex.im, arith, math]
    - {has: [complex.atan2, complex.div, complex.rsqrt, complex.sqrt, complex.tan, complex.tanh], may-create: [math.copysign]}
convert-complex-to-libm:
  removes: [complex.abs, complex.angle, complex.conj, complex.cos, complex.log, complex.pow, complex.sin, complex.sqrt,
            complex.tan, complex.tanh]
  may-create: [func.func, func.call, func.call<convertible-type>]
convert-to-llvm:
  kind: lowering
  role: conversion to LLVM
  needs: [arith, cf, func, index, ub, memref, math, complex, vector, omp, gpu, nvvm, mpi, ptr, xevm, amx]
  rarely-removes: [builtin.unrealized_conversion_cast]
  may-create: [llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast]
  cases:
    - option: filter-dialects=null
      removes: [arith on buffers, cf on buffers, func on buffers, index, ub on buffers, memref, math on buffers,
                vector on buffers, omp.<convertible-type>, complex.abs, complex.add, complex.constant, complex.create,
                complex.div, complex.im, complex.mul, complex.re, complex.sub]
      keeps: [arith.scaling_extf, arith.scaling_truncf, memref.subview, memref.expand_shape,
              memref.collapse_shape, memref.realloc, memref.dma_start, memref.dma_wait,
              memref.<non-strided-layout>, math.acosh, math.asinh, math.atanh, math.cbrt, math.erf,
              math.erfc, math.ipowi, math.isinf, math.isnormal, math.clampf,
              # It lacks the rewrites with which convert-vector-to-llvm starts.
              vector.transfer_read, vector.transfer_write, vector.contract, vector.outerproduct, vector.transpose,
              vector.shape_cast, vector.multi_reduction, vector.scan, vector.create_mask, vector.constant_mask, vector.step,
              vector.extract_strided_slice, vector.insert_strided_slice, vector.print<of-vector>, vector.broadcast<n-d>,
              vector.fma<n-d>, vector.interleave<n-d>, vector.deinterleave<n-d>, vector.bitcast<n-d>,
              vector.from_elements<n-d>, vector.gather<n-d>, vector.load<n-d>, vector.store<n-d>,
              vector.mask<masked-transfer>]
      may-remove: [gpu, nvvm, mpi, ptr, xevm, amx]
    - {option: filter-dialects=arith, acts-as: [convert-arith-to-llvm]}
    - {option: filter-dialects=cf, acts-as: [convert-cf-to-llvm]}
    - {option: filter-dialects=func, acts-as: [convert-func-to-llvm]}
    - {option: filter-dialects=index, acts-as: [convert-index-to-llvm]}
    - {option: filter-dialects=math, acts-as: [convert-math-to-llvm]}
    - {option: filter-dialects=memref, acts-as: [finalize-memref-to-llvm]}
    - {option: filter-dialects=ub, acts-as: [convert-ub-to-llvm]}
    - {option: filter-dialects, may-remove: [complex, vector, omp, gpu, nvvm, mpi, ptr, xevm, amx]}
  separable:
    only: [arith, builtin.unrealized_conversion_cast, cf, complex, func, index, llvm, math, memref, ub, vector]
    # Their messages become numbered globals.
    none: [cf.assert, vector.print]
    declares: [aligned_alloc, free, malloc, memrefCopy]
    declarations-suffice: true
  # It has no index-bitwidth, and so always takes the default.
  options: {filter-dialects: {names: dialect}, index-bitwidth: {agrees-on: 64}}
convert-openmp-to-llvm:
  role: conversion to LLVM
  removes: [omp.<convertible-type>, arith on buffers, cf on buffers, func on buffers, memref]
  keeps: [arith.scaling_extf, arith.scaling_truncf, memref.subview, memref.expand_shape, memref.collapse_shape,
          memref.realloc, memref.dma_start, memref.dma_wait, memref.<non-strided-layout>]
  rarely-removes: [builtin.unrealized_conversion_cast]
  may-create: [llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast, arith]
reconcile-unrealized-casts:
  function-local: true
  kind: lowering
  needs: [builtin.unrealized_conversion_cast]
  removes: [builtin.unrealized_conversion_cast]
  # It can't remove those that border on unconverted ops.
  rarely-creates: [builtin.unrealized_conversion_cast]
  cases:
    - {has: [memref, func.<convertible-type>, cf.<loop>], may-create: [builtin.unrealized_conversion_cast]}
llvm-request-c-wrappers: {needs: [func.func], idempotent: true}
llvm-legalize-for-export: {kind: cleanup, rarely-creates: [llvm]}
llvm-add-comdats: {kind: cleanup, needs: [llvm], rarely-creates: [llvm]}
ensure-debug-info-scope-on-llvm-func: {kind: cleanup, needs: [llvm]}
set-llvm-module-datalayout: {kind: cleanup}
llvm-target-to-data-layout: {kind: cleanup}
llvm-target-to-target-features: {kind: cleanup}
llvm-use-default-visibility: {kind: cleanup, needs: [llvm], idempotent: true}
convert-arith-to-apfloat:
  kind: lowering
  needs: [arith]
  rarely-removes: [arith]
  may-create: [arith]
  rarely-creates: [func, vector]
convert-math-to-apfloat: {kind: lowering, needs: [math], may-remove: [math], rarely-creates: [arith, func, vector]}
