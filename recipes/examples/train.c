// Calls the gradient of loss.mlir by `w`. docs/calling.md shows how to make loss.h.

#include "loss.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  double x[] = {1, 2}, w[] = {3, 4};
  memref_1d_f64 xs = memref_1d_f64_view(x, 2), ws = memref_1d_f64_view(w, 2);
  grad_loss_results results;
  _mlir_ciface_grad_loss(&results, &xs, &ws, 10);
  const double *gradient = results.result1.aligned + results.result1.offset;
  printf("loss %g, gradient %g %g\n", results.result0, gradient[0], gradient[1]);
  free(results.result1.allocated);
}
