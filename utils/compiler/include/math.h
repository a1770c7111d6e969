// Adds to clang's <math.h> for GPUs, which leads only direct calls to the vendor's library.
// `std::log(2)`, `__builtin_sin` and a function's address would miss it, and crash the back end or
// fail to link. The compiler plugin leads them to the stand-ins below, and drops the others.

// On AMD GPUs, clang's nan() uses `static_assert` even in C.
#if defined(__cplusplus) || defined(static_assert)
#include_next <math.h>
#else
#define static_assert _Static_assert
#include_next <math.h>
#undef static_assert
#endif

// In C++, <math.h> and <cmath> include each other, so this file can be entered early.
#if !defined(__FERRY_STAND_IN) && !defined(__CLANG_GPU_DISABLE_MATH_WRAPPERS) &&                   \
    (defined(__CLANG_CUDA_MATH_H__) || defined(__CLANG_HIP_MATH_H__))

#define __FERRY_STAND_IN(Result, Name, Parameters)                                                 \
  __attribute__((weak)) Result __ferry_math_##Name Parameters __asm__("__ferry_math_" #Name);      \
  Result __ferry_math_##Name Parameters

#define __FERRY_ONE_TO(DoubleResult, FloatResult, Name)                                            \
  __FERRY_STAND_IN(DoubleResult, Name, (double __x)) { return Name(__x); }                         \
  __FERRY_STAND_IN(FloatResult, Name##f, (float __x)) { return Name##f(__x); }
#define __FERRY_ONE(Name) __FERRY_ONE_TO(double, float, Name)
#define __FERRY_TWO(Name)                                                                          \
  __FERRY_STAND_IN(double, Name, (double __x, double __y)) { return Name(__x, __y); }              \
  __FERRY_STAND_IN(float, Name##f, (float __x, float __y)) { return Name##f(__x, __y); }

#define __FERRY_SCALE(Name, Power)                                                                 \
  __FERRY_STAND_IN(double, Name, (double __x, Power __n)) { return Name(__x, __n); }               \
  __FERRY_STAND_IN(float, Name##f, (float __x, Power __n)) { return Name##f(__x, __n); }

#pragma omp declare target
// clang-format off
__FERRY_ONE(acos) __FERRY_ONE(acosh) __FERRY_ONE(asin) __FERRY_ONE(asinh) __FERRY_ONE(atan)
__FERRY_ONE(atanh) __FERRY_ONE(cbrt) __FERRY_ONE(cos) __FERRY_ONE(cosh) __FERRY_ONE(erf)
__FERRY_ONE(erfc) __FERRY_ONE(exp) __FERRY_ONE(exp2) __FERRY_ONE(expm1) __FERRY_ONE(lgamma)
__FERRY_ONE(log) __FERRY_ONE(log10) __FERRY_ONE(log1p) __FERRY_ONE(log2) __FERRY_ONE(logb)
__FERRY_ONE(sin) __FERRY_ONE(sinh) __FERRY_ONE(tan) __FERRY_ONE(tanh) __FERRY_ONE(tgamma)
__FERRY_ONE(sqrt) __FERRY_ONE(fabs)
__FERRY_TWO(atan2) __FERRY_TWO(fdim) __FERRY_TWO(hypot) __FERRY_TWO(nextafter) __FERRY_TWO(pow)
__FERRY_TWO(remainder) __FERRY_SCALE(scalbn, int) __FERRY_SCALE(scalbln, long)
__FERRY_STAND_IN(double, remquo, (double __x, double __y, int *__q)) {
  return remquo(__x, __y, __q);
}
__FERRY_STAND_IN(float, remquof, (float __x, float __y, int *__q)) {
  return remquof(__x, __y, __q);
}
__FERRY_ONE_TO(int, int, ilogb)
__FERRY_ONE_TO(long, long, lrint) __FERRY_ONE_TO(long long, long long, llrint)
__FERRY_ONE_TO(long, long, lround) __FERRY_ONE_TO(long long, long long, llround)
// clang-format on
#pragma omp end declare target

#undef __FERRY_ONE_TO
#undef __FERRY_ONE
#undef __FERRY_TWO
#undef __FERRY_SCALE

#endif
