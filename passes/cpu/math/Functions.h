// The functions of the `math` dialect as arithmetic. Each gives libm's results
// for NaN, infinities and signed zeros, and flushes no subnormal number.

#ifndef PIPELINE_RUN_PASSES_CPU_MATH_FUNCTIONS_H
#define PIPELINE_RUN_PASSES_CPU_MATH_FUNCTIONS_H

#include "passes/cpu/math/Real.h"

namespace pipeline_run::cpu {

// Exponentials.cpp
Real exp(Real x);
Real exp2(Real x);
Real expm1(Real x);
Real sinh(Real x);
Real cosh(Real x);
Real tanh(Real x);
Real erf(Real x);
Real erfc(Real x);
Real log(Real x);
Real log2(Real x);
Real log10(Real x);
Real log1p(Real x);
Real asinh(Real x);
Real acosh(Real x);
Real atanh(Real x);
Real cbrt(Real x);
Real pow(Real x, Real y);

// Trigonometry.cpp. The first three take only scalars and plain 1-D vectors.
Real sin(Real x);
Real cos(Real x);
Real tan(Real x);
Real asin(Real x);
Real acos(Real x);
Real atan(Real x);
Real atan2(Real y, Real x);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_MATH_FUNCTIONS_H
