#include <stdio.h>

double cube(double x);

int main(void) { printf("%g\n", cube(3)); }
