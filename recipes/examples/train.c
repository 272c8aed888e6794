// Calls the gradient of loss.mlir by `w`, compiled with the `gradient` recipe.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// MLIR's descriptor of a memref of rank 1.
typedef struct {
  double *allocated, *aligned;
  int64_t offset, size, stride;
} Vector;

typedef struct {
  double loss;
  Vector gradient;
} Results;

void _mlir_ciface_grad_loss(Results *results, Vector *x, Vector *w, double y);

int main(void) {
  double x[] = {1, 2}, w[] = {3, 4};
  Results results;
  _mlir_ciface_grad_loss(&results, &(Vector){x, x, 0, 2, 1},
                         &(Vector){w, w, 0, 2, 1}, 10);
  const double *gradient = results.gradient.aligned + results.gradient.offset;
  printf("loss %g, gradient %g %g\n", results.loss, gradient[0], gradient[1]);
  free(results.gradient.allocated);
}
