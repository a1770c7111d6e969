// AMD's own math library.
#include "test/simulator/kernels/kernel.h"
#include "test/simulator/kernels/math_functions.h"

#define DECLARE(Name, ...)                                                                         \
  extern "C" double __ocml_##Name##_f64(double __VA_OPT__(, double));                              \
  extern "C" float __ocml_##Name##_f32(float __VA_OPT__(, float));
FOR_EACH_MATH_FUNCTION(DECLARE)

#define EVALUATE(Name, ...)                                                                        \
  *Results++ = __ocml_##Name##_f64(X __VA_OPT__(, Y));                                             \
  *Results++ = __ocml_##Name##_f32(X __VA_OPT__(, Y));

KERNEL evaluate(double *Results, double X, double Y) { FOR_EACH_MATH_FUNCTION(EVALUATE) }
