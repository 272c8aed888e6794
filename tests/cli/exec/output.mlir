// RUN: pipeline-run exec cleanup %s --arg 0.1 --arg 'dense<[1.0, 2.0]> : tensor<2xf32>' \
// RUN:   2> %t.err | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=TIME < %t.err
// CHECK:      result 0: f64 = 0.30000000000000004
// CHECK-NEXT: result 1: tensor<2xf32> = [1.0, 4.0]
// CHECK-NEXT: heap: 1 allocation, peak {{[0-9]+}} bytes, leaked 0 bytes
// TIME: compiled in {{.*}} ms; the call took {{.*}} ms
func.func @main(%x: f64, %t: tensor<?xf32>) -> (f64, tensor<?xf32>) {
  %step = arith.constant 0.2 : f64
  %sum = arith.addf %x, %step : f64
  %squares = arith.mulf %t, %t : tensor<?xf32>
  return %sum, %squares : f64, tensor<?xf32>
}

// JSON has no NaN or infinity, and a negative number is no flag.
// RUN: pipeline-run exec llvm %s --entry divide --arg -1 --arg 0 --format json -o %t.json
// RUN: %python -m json.tool --compact %t.json | FileCheck %s --check-prefix=JSON
// JSON:      {"results":["-inf","nan",true],"result_types":["f32","f32","i1"],"compile_ms":
// JSON-SAME: "time_ms":{"min":{{.*}},"median":{{.*}}},
// JSON-SAME: "heap":{"allocations":0,"peak_bytes":0,"leaked_bytes":0}}
func.func @divide(%a: f32, %b: f32) -> (f32, f32, i1) {
  %quotient = arith.divf %a, %b : f32
  %undefined = arith.divf %b, %b : f32
  %less = arith.cmpf olt, %a, %b : f32
  return %quotient, %undefined, %less : f32, f32, i1
}

// A private entry survives the recipe, and each repeated call starts afresh.
// RUN: pipeline-run exec cleanup %s --entry increment --arg 7 --repeat 3 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REPEAT
// REPEAT-DAG: written argument 0: i32 = 8
// REPEAT-DAG: 3 calls took {{.*}} ms at least and {{.*}} ms in the median
func.func private @increment(%cell: memref<i32>) {
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %old = memref.load %cell[] : memref<i32>
  %fresh = arith.cmpi eq, %old, %seven : i32
  cf.assert %fresh, "the argument was not restored"
  %new = arith.addi %old, %one : i32
  memref.store %new, %cell[] : memref<i32>
  return
}
