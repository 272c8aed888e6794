// DEFINE: %{batch} = not %opt %s 2>&1 --pass-pipeline
// RUN: %{batch}='builtin.module(batch{function=f sizes=4,0})' | FileCheck %s --check-prefix=SIZE -DSIZE=0
// RUN: %{batch}='builtin.module(batch{function=f sizes=-1})' | FileCheck %s --check-prefix=SIZE -DSIZE=-1
// RUN: %{batch}='builtin.module(batch{function=f sizes=many})' | FileCheck %s --check-prefix=SIZE -DSIZE=many
// RUN: %{batch}='builtin.module(batch{function=f sizes=4294967296,4294967296})' | FileCheck %s --check-prefix=HUGE
// RUN: %{batch}='builtin.module(batch{function=f})' | FileCheck %s --check-prefix=NO-SIZES
// RUN: %{batch}='builtin.module(batch{sizes=4})' | FileCheck %s --check-prefix=NO-FUNCTION
// RUN: %opt %s --pass-pipeline='builtin.module(batch{function=f sizes=2,dynamic shared=1})' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(batch{function=inner sizes=3 name=many})' | FileCheck %s --check-prefix=NESTED

// SIZE: error: can't batch @f: 'sizes' holds [[SIZE]], but a size is a number of at least 1, or 'dynamic'
// HUGE: error: can't batch @f: the product of the sizes overflows 64 bits
// NO-SIZES: error: can't batch @f: 'sizes' needs a number or 'dynamic' for each batch axis
// NO-FUNCTION: error: batch has 'sizes', 'shared' or 'name', but no 'function'

// A private function gives up the name, and keeps its callers.
// CHECK: func.func private @[[OLD:batched_f_[0-9]+]](%arg0: f64) -> f64
// CHECK: func.func @f(
// CHECK:   call @[[OLD]](
// CHECK: func.func @batched_f(%arg0: tensor<2x?xf64>, %arg1: f64) -> tensor<2x?xf64>
func.func private @batched_f(%x: f64) -> f64 {
  return %x : f64
}

func.func @f(%x: f64, %y: f64) -> f64 {
  %0 = call @batched_f(%y) : (f64) -> f64
  %1 = arith.addf %x, %0 : f64
  return %1 : f64
}

// NESTED: module @library {
// NESTED: func.func @many(%arg0: tensor<3xi1>) -> tensor<3xi1>
// NESTED-NEXT: return
// NESTED-NEXT: }
// NESTED-NEXT: }
// NESTED-NEXT: }
module @library {
  func.func @inner(%c: i1) -> i1 {
    return %c : i1
  }
}
