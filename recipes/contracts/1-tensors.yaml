# Passes on tosa, linalg and tensors, down to bufferization.
#
# docs/checks.md describes the keys. Each contract starts in the first column and
# is parsed alone, so none can refer to another. When several passes lower an op,
# findings suggest the first in the order of these files.

# --- tosa

tosa-to-scf:
  removes: [tosa.cond_if, tosa.while_loop, tosa.scatter, tosa.yield]
  may-create: [tensor]
  rarely-creates: [arith]
  cases:
    - {has: [tosa.cond_if], may-create: [scf.if on tensors, tensor.extract]}
    - {has: [tosa.while_loop], may-create: [scf.while on tensors, tensor.extract]}
    - {has: [tosa.scatter], may-create: [scf.for on tensors, tensor.extract_slice, tensor.insert_slice, arith]}
tosa-to-linalg-named:
  removes: [tosa.conv2d, tosa.conv3d, tosa.depthwise_conv2d, tosa.matmul, tosa.max_pool2d,
            tosa.avg_pool2d, tosa.transpose]
  may-create: [linalg on tensors, tensor, arith]
  cases:
    - {has: [tosa.matmul], may-create: [linalg.generic<reduction> on tensors]}
    - has: [tosa.conv2d, tosa.conv3d, tosa.depthwise_conv2d, tosa.max_pool2d, tosa.avg_pool2d]
      may-create: [linalg.generic<computed-index> on tensors, linalg.generic<reduction> on tensors]
      rarely-creates: [tensor.pad, tosa.transpose, tosa.apply_scale]
    - {has: [tosa.<padded>], may-create: [tensor.pad]}
    - {has: [tosa.depthwise_conv2d], may-create: [tensor.collapse_shape]}
tosa-to-arith:
  removes: [tosa.const]
  needs: [tosa.const, tosa.apply_scale]
  may-create: [arith.constant on tensors]
  cases:
    - {option: include-apply-rescale=true, removes: [tosa.apply_scale], may-create: [arith]}
tosa-to-tensor:
  removes: [tosa.concat, tosa.reshape, tosa.slice, tosa.pad]
  may-remove: [tosa.const_shape]
  rarely-removes: [tosa.const]
  may-create: [tensor]
  rarely-creates: [affine.apply, arith]
  cases:
    - {has: [tosa.reshape], may-create: [tensor.collapse_shape, tensor.expand_shape]}
    - {has: [tosa.slice], may-create: [tensor.extract_slice]}
    - {has: [tosa.<of-argument>], may-create: [tensor.extract_slice<of-argument>]}
    - {has: [tosa.concat], may-create: [tensor.concat]}
    - {has: [tosa.pad], may-create: [tensor.pad, arith]}
tosa-to-mlprogram:
  removes: [tosa.variable, tosa.variable_read, tosa.variable_write]
  may-create: [ml_program on tensors, ml_program.global]
tosa-to-linalg:
  removes: [tosa]
  keeps: [tosa.const, tosa.const_shape, tosa.apply_scale, tosa.concat, tosa.reshape, tosa.slice,
          tosa.pad, tosa.cond_if, tosa.while_loop, tosa.yield]
  rejects: [tosa.conv2d, tosa.conv3d, tosa.depthwise_conv2d, tosa.matmul, tosa.max_pool2d,
            tosa.avg_pool2d, tosa.scatter, tosa.transpose]
  rarely-creates: [linalg on tensors, tensor, arith, math, scf on tensors, index, tosa.reshape, tosa.const_shape, tosa.const]
  cases:
    - has: [tosa.add, tosa.sub, tosa.mul, tosa.clamp, tosa.maximum, tosa.minimum, tosa.negate, tosa.reciprocal,
            tosa.select, tosa.cast, tosa.equal, tosa.greater, tosa.greater_equal, tosa.intdiv, tosa.bitwise_and,
            tosa.bitwise_or, tosa.bitwise_xor, tosa.logical_and, tosa.logical_or, tosa.logical_not, tosa.argmax,
            tosa.gather, tosa.resize, tosa.reverse, tosa.tile, tosa.rescale, tosa.table, tosa.abs, tosa.sigmoid]
      may-create: [linalg.generic on tensors, tensor, arith]
    - has: [tosa.exp, tosa.log, tosa.tanh, tosa.sigmoid, tosa.pow, tosa.rsqrt, tosa.sin, tosa.cos,
            tosa.ceil, tosa.floor]
      may-create: [linalg.generic on tensors, tensor, math]
    - {has: [tosa.erf], may-create: [linalg.generic on tensors, tensor, math.erf]}
    - {has: [tosa.rescale], may-create: [tosa.apply_scale]}
    - {has: [tosa.mul], rarely-creates: [tosa.apply_scale]}
    - has: [tosa.reduce_sum, tosa.reduce_max, tosa.reduce_min, tosa.reduce_product, tosa.reduce_all,
            tosa.reduce_any]
      may-create: [linalg.reduce on tensors, linalg.reduce<reduction> on tensors, tensor.expand_shape, arith]
tosa-to-linalg-pipeline:
  kind: lowering
  acts-as: [canonicalize, tosa-optional-decompositions, tosa-infer-shapes, tosa-make-broadcastable,
            tosa-to-linalg-named, tosa-layerwise-constant-fold, tosa-to-linalg]
tosa-infer-shapes: {kind: cleanup, needs: [tosa], rarely-creates: [tensor.cast]}
tosa-make-broadcastable: {kind: cleanup, needs: [tosa], rarely-creates: [tosa.reshape, tosa.const_shape]}
tosa-optional-decompositions:
  kind: lowering
  needs: [tosa.transpose_conv2d, tosa.depthwise_conv2d]
  folds: true
  may-remove: [tosa.transpose_conv2d, tosa.depthwise_conv2d]
  rarely-removes: [tosa]
  rarely-creates: [tosa, tosa.const_shape, tosa.const_shape on buffers]
  cases:
    - {has: [tosa.transpose_conv2d], may-create: [tosa.conv2d]}
tosa-layerwise-constant-fold: {kind: cleanup, needs: [tosa], simplifies: true, rarely-creates: [tosa]}
tosa-reduce-transposes: {needs: [tosa.transpose], may-remove: [tosa.transpose], rarely-removes: [tosa], rarely-creates: [tosa]}
tosa-validate: {kind: cleanup, needs: [tosa]}
tosa-attach-target: {kind: cleanup}
tosa-arith-const-to-tosa-const:
  kind: lowering
  needs: [arith.constant on tensors]
  may-remove: [arith.constant on tensors]
  may-create: [tosa.const]
tosa-convert-integer-type-to-signless: {kind: cleanup, needs: [tosa], rarely-creates: [builtin.unrealized_conversion_cast on tensors]}
tosa-narrow-f64-to-f32: {kind: cleanup, needs: [tosa], rarely-removes: [tosa], rarely-creates: [tosa]}
tosa-narrow-i64-to-i32: {kind: cleanup, needs: [tosa], rarely-removes: [tosa], rarely-creates: [tosa]}

# --- linalg and tensors

convert-elementwise-to-linalg:
  kind: lowering
  needs: [arith on tensors, math on tensors, complex on tensors]
  removes: [arith on tensors, math on tensors, complex on tensors]
  keeps: [arith.constant]
  scalarizes: true
  rarely-creates: [arith.select on tensors, linalg.generic on tensors, tensor]
  cases:
    - has: [math on tensors, complex on tensors, arith.addf on tensors, arith.subf on tensors, arith.mulf on tensors,
            arith.divf on tensors, arith.negf on tensors, arith.addi on tensors, arith.subi on tensors,
            arith.muli on tensors, arith.maximumf on tensors, arith.minimumf on tensors, arith.cmpf on tensors,
            arith.cmpi on tensors, arith.sitofp on tensors, arith.extf on tensors, arith.truncf on tensors]
      may-create: [linalg.generic on tensors, tensor]
convert-tensor-to-linalg:
  removes: [tensor.pad]
  may-create: [linalg.fill on tensors, tensor, tensor.insert_slice]
  rarely-creates: [arith, affine.apply]
linalg-generalize-named-ops:
  kind: lowering
  needs: [linalg]
  folds: true
  removes: [linalg.<named-on-sparse>]
  may-remove: [linalg.matmul, linalg.batch_matmul]
  rarely-removes: [linalg]
  may-create: [linalg.generic]
  rarely-creates: [arith, math, complex]
linalg-specialize-generic-ops: {needs: [linalg.generic], simplifies: true, may-create: [linalg]}
linalg-morph-ops: {kind: cleanup, needs: [linalg], simplifies: true, may-create: [linalg], rarely-creates: [arith, math]}
linalg-fuse-elementwise-ops:
  needs: [linalg on tensors]
  simplifies: true
  may-create: [linalg.generic on tensors]
  rarely-creates: [tensor, affine.apply, arith]
linalg-fold-unit-extent-dims:
  needs: [linalg, tensor]
  simplifies: true
  cases:
    - {has: [linalg on tensors], rarely-creates: [tensor]}
    - {has: [linalg on buffers], rarely-creates: [memref]}
linalg-fold-into-elementwise: {needs: [linalg], simplifies: true}
linalg-inline-scalar-operands: {needs: [linalg on tensors], rarely-creates: [tensor.extract, arith]}
linalg-detensorize: {needs: [linalg on tensors], simplifies: true, rarely-creates: [tensor, arith, cf]}
linalg-block-pack-matmul:
  needs: [linalg on tensors]
  simplifies: true
  rarely-creates: [linalg on tensors, tensor, arith, affine.apply]
  cases:
    - has: [linalg.matmul on tensors, linalg.batch_matmul on tensors]
      option: block-factors
      may-remove: [linalg.matmul, linalg.batch_matmul]
      may-create: [linalg.generic on tensors, linalg.pack on tensors, linalg.unpack on tensors, tensor]
  options: {block-factors: {min: 1}, mnk-padded-multiples: {min: 1}, mnk-order: {min: 0, max: 2}}
simplify-depthwise-conv: {needs: [linalg], simplifies: true, rarely-creates: [linalg, tensor]}
fold-tensor-subset-ops: {kind: cleanup, needs: [tensor], simplifies: true, rarely-creates: [affine.apply, arith]}
eliminate-empty-tensors: {kind: cleanup, needs: [tensor.empty], may-remove: [tensor.empty], rarely-creates: [tensor, bufferization]}
empty-tensor-to-alloc-tensor:
  kind: cleanup
  removes: [tensor.empty]
  may-create: [bufferization.alloc_tensor on tensors]
resolve-ranked-shaped-type-result-dims: {kind: cleanup, simplifies: true, rarely-creates: [affine.apply, arith]}
resolve-shaped-type-result-dims: {kind: cleanup, simplifies: true, rarely-creates: [affine.apply, arith]}
reify-result-shapes: {kind: cleanup, needs: [tensor], rarely-creates: [tensor, affine.apply, arith]}

# --- bufferization

decompose-composite-ops:
  removes: [linalg.softmax, linalg.pack, linalg.unpack, tensor.gather, tensor.scatter, math.isinf,
            math.isnormal, math.clampf, tensor.bitcast, linalg.winograd_filter_transform,
            linalg.winograd_input_transform, linalg.winograd_output_transform,
            builtin.unrealized_conversion_cast on tensors]
  may-create: [arith]
  rarely-creates: [arith on tensors, math on tensors]
  cases:
    - {has: [linalg.softmax], may-create: [linalg on tensors, tensor, math.exp]}
    - has: [linalg.softmax on buffers]
      may-create: [bufferization.to_tensor on tensors, bufferization.materialize_in_destination on tensors]
    - {has: [linalg.pack, linalg.unpack, tensor.gather], may-create: [linalg on tensors, tensor, scf.if]}
    - {has: [tensor.bitcast], may-create: [arith.bitcast on tensors], rarely-creates: [tensor.cast]}
    - {has: [builtin.unrealized_conversion_cast on tensors], may-create: [linalg on tensors, tensor, builtin.unrealized_conversion_cast]}
    - has: [linalg.winograd_filter_transform, linalg.winograd_input_transform, linalg.winograd_output_transform]
      may-create: [linalg on tensors, tensor, scf.for on tensors, affine.apply, arith.constant on tensors]
    - {has: [tensor.scatter], may-create: [scf.for on tensors, tensor]}
    - {has: [math.isinf, math.isnormal], may-create: [math.absf]}
prepare-bufferization:
  kind: cleanup
  needs: [linalg on tensors, scf.while on tensors, arith.constant on tensors]
  rarely-creates: [bufferization.alloc_tensor on tensors]
  cases:
    - {has: [arith.constant on tensors], may-create: [memref.global]}
one-shot-bufferize:
  kind: lowering
  needs: [tensors]
  removes: [tensor, bufferization.alloc_tensor, bufferization.materialize_in_destination,
            bufferization.dealloc_tensor, arith.constant on tensors, ml_program]
  bufferizes: [linalg, scf, vector, arith.select, arith.index_cast]
  keeps: [linalg.pack, linalg.unpack, tensor.bitcast, tensor.gather, tensor.scatter]
  may-remove: [bufferization.to_tensor, bufferization.to_buffer]
  may-create: [memref, memref.alloc, memref.copy]
  rarely-creates: [arith, bufferization.clone, memref.cast, memref.dealloc]
  cases:
    - option: bufferize-function-boundaries=true
      bufferizes: [func, cf]
    - option: bufferize-function-boundaries=false
      has: [func on tensors]
      rarely-creates: [bufferization.to_buffer on tensors, bufferization.to_tensor on tensors]
    - has: [tensor.extract_slice, tensor.insert_slice, tensor.parallel_insert_slice, tensor.pad, tensor.concat]
      may-create: [memref.subview]
    - {has: [tensor.pad, tensor.concat], may-create: [memref.subview<escaping>]}
    - {has: [tensor.<computed-layout>], may-create: [memref.subview<computed-layout>]}
    # By default, nothing is known of the layout of an argument.
    - {has: [tensor.<of-argument>], option: function-boundary-type-conversion=null, may-create: [memref.subview<computed-layout>]}
    - {has: [tensor.expand_shape], may-create: [memref.expand_shape]}
    - {has: [tensor.collapse_shape], may-create: [memref.collapse_shape]}
    - {has: [tensor.reshape], may-create: [memref.reshape]}
    - {has: [tensor.generate, tensor.pad, tensor.splat], may-create: [linalg on buffers]}
    - {has: [tensor.pad, tensor.concat], rarely-creates: [affine.apply]}
    - {option: allow-unknown-ops=false, rejects: [tosa on tensors, math on tensors, linalg.pack on tensors, linalg.unpack on tensors]}
    # With either, any op on tensors may stay.
    - option: dialect-filter
      rarely-creates: [tensor, linalg on tensors, scf on tensors, vector on tensors, arith on tensors, func on tensors,
                       cf on tensors, ml_program on tensors, bufferization on tensors]
    - option: test-analysis-only=true
      rarely-creates: [tensor, linalg on tensors, scf on tensors, vector on tensors, arith on tensors, func on tensors,
                       cf on tensors, ml_program on tensors, bufferization on tensors]
  separable:
    only: [affine, arith, bufferization, cf, complex, func, index, linalg, math, memref, scf, tensor, ub, vector]
    # Equal constants become one global, and the others are numbered.
    none: [arith.constant on tensors]
    options: [allow-return-allocs-from-loops, allow-unknown-ops, buffer-alignment, bufferize-function-boundaries,
              copy-before-write, function-boundary-type-conversion, unknown-type-conversion]
  options:
    analysis-heuristic: {choices: [bottom-up, top-down, bottom-up-from-terminators, fuzzer]}
    buffer-alignment: {power-of-two: true, special: {0: no alignment}}
    dialect-filter: {names: dialect}
