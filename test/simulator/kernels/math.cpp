// NVIDIA's own math library, which is full of intrinsics and inline PTX.
#include "test/simulator/kernels/kernel.h"
#include "test/simulator/kernels/math_functions.h"

#define DECLARE(Name, ...)                                                                         \
  extern "C" double __nv_##Name(double __VA_OPT__(, double));                                      \
  extern "C" float __nv_##Name##f(float __VA_OPT__(, float));
FOR_EACH_MATH_FUNCTION(DECLARE)

#define EVALUATE(Name, ...)                                                                        \
  *Results++ = __nv_##Name(X __VA_OPT__(, Y));                                                     \
  *Results++ = __nv_##Name##f(X __VA_OPT__(, Y));

KERNEL evaluate(double *Results, double X, double Y) { FOR_EACH_MATH_FUNCTION(EVALUATE) }
