// RUN: pipeline-run llvm %s --emit llvm-ir | FileCheck %s

// LLVM's optimizer leaves the call, and the attributes that the function had.
// CHECK: define {{.*}} @square({{.*}} #[[KEPT:[0-9]+]]
// CHECK: define {{.*}} @main(
// CHECK: call {{.*}} @square(
// CHECK: attributes #[[KEPT]] = {{.*}} noinline {{.*}}"origin"="user"
func.func private @square(%x: f32) -> f32 attributes {no_inline, passthrough = [["origin", "user"]]} {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

func.func @main(%x: f32) -> f32 {
  %y = call @square(%x) : (f32) -> f32
  return %y : f32
}
