// RUN: pipeline-run test %root/recipes/regression/batch.yaml

// DEFINE: %{exec} = pipeline-run exec batched %s --set sizes=[dynamic]
// RUN: not %{exec} --set function=add --entry batched_add --arg [1,2] --arg [1,2,3] 2>&1 | FileCheck %s --check-prefix=COUNTS
// RUN: not %{exec} --set function=either --entry batched_either --arg [true,false] --arg [[1],[2]] --arg [[1,2],[3,4]] 2>&1 | FileCheck %s --check-prefix=SHAPES
// RUN: not %{exec} --set function=positive --entry batched_positive --arg [1,0,1] 2>&1 | FileCheck %s --check-prefix=ASSERT

// COUNTS: @batched_add: arguments 0 and 1 have different batch sizes
func.func @add(%x: f64, %y: f64) -> f64 {
  %0 = arith.addf %x, %y : f64
  return %0 : f64
}

// SHAPES: batch: the shape of a result differs by lane
func.func @either(%c: i1, %a: tensor<?xf64>, %b: tensor<?xf64>) -> tensor<?xf64> {
  %0 = scf.if %c -> tensor<?xf64> {
    %1 = arith.negf %a : tensor<?xf64>
    scf.yield %1 : tensor<?xf64>
  } else {
    scf.yield %b : tensor<?xf64>
  }
  return %0 : tensor<?xf64>
}

// ASSERT: one lane is not positive
func.func @positive(%n: i32) {
  %zero = arith.constant 0 : i32
  %0 = arith.cmpi sgt, %n, %zero : i32
  cf.assert %0, "one lane is not positive"
  return
}
