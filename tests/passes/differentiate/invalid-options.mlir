// RUN: rm -f %t

// RUN: not %opt %s --pass-pipeline='builtin.module(differentiate{function=f checkpoint=0})' 2>> %t
// CHECK: error: 'checkpoint' must be 'none', 'sqrt' or a positive number, not '0'

// RUN: not %opt %s --pass-pipeline='builtin.module(differentiate{function=f width=0})' 2>> %t
// CHECK: error: 'width' must be at least 1

// RUN: not %opt %s --pass-pipeline='builtin.module(differentiate{wrt=0})' 2>> %t
// CHECK: error: 'mode', 'wrt', 'name' and 'width' describe the derivative of 'function', which is not set

// RUN: not %opt %s --pass-pipeline='builtin.module(differentiate{function=f wrt=2})' 2>> %t
// CHECK: error: 'wrt' names argument 2, but 'f' has 2, counted from 0

// RUN: not %opt %s --pass-pipeline='builtin.module(differentiate{function=f wrt=0,0})' 2>> %t
// CHECK: error: 'wrt' names argument 0 twice

// RUN: not %opt %s --pass-pipeline='builtin.module(differentiate{function=f wrt=1})' 2>> %t
// CHECK: error: argument 1 of 'f' can't have a derivative, as its type 'i32' holds no floats

// RUN: not %opt %s --pass-pipeline='builtin.module(differentiate{function=g})' 2>> %t
// CHECK: error: a gradient needs one real scalar result, but 'g' returns ('tensor<2xf64>'); use mode 'reverse' or 'forward'

// RUN: not %opt %s --pass-pipeline='builtin.module(differentiate{function=f width=2})' 2>> %t
// CHECK: error: a gradient has one direction

// RUN: not %opt %s --pass-pipeline='builtin.module(enzyme-wrap{infn=f argTys=enzyme_dup retTys=enzyme_dup})' 2>> %t
// CHECK: error: 'argTys' lists 1 activities, but 'f' needs 2

// RUN: not %opt %s --pass-pipeline='builtin.module(enzyme-wrap{infn=g argTys=dup retTys=enzyme_dup})' 2>> %t
// CHECK: error: 'dup' in 'argTys' is no activity

// RUN: not %opt %s --pass-pipeline='builtin.module(enzyme-wrap{infn=g argTys=enzyme_active retTys=enzyme_dup})' 2>> %t
// CHECK: error: in this mode, a value of type 'tensor<2xf64>' must be 'enzyme_dup', not 'enzyme_active'

// RUN: not %opt %s --pass-pipeline='builtin.module(enzyme-wrap{infn=g outfn=f argTys=enzyme_dup retTys=enzyme_dup})' 2>> %t
// CHECK: error: the name 'f' is taken; give the derivative another with the option 'outfn'

// RUN: FileCheck %s < %t

func.func @f(%x: f64, %n: i32) -> f64 {
  return %x : f64
}
func.func @g(%x: tensor<2xf64>) -> tensor<2xf64> {
  return %x : tensor<2xf64>
}
