// RUN: %opt %s --pass-pipeline='builtin.module(batch{function=stops sizes=2}, batch{function=region_stops sizes=2})' \
// RUN:   --remarks-filter=batch 2>&1 >/dev/null | FileCheck %s

// CHECK: @stops falls back to a loop over the lanes: it does not return
func.func @stops(%x: f64) -> f64 {
  ub.unreachable
}

// CHECK: 'scf.execute_region' falls back to a loop over the lanes
func.func @region_stops(%x: f64) -> f64 {
  %0 = scf.execute_region -> f64 {
    ub.unreachable
  }
  return %0 : f64
}
