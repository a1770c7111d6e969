// The functions of <complex.h>, which neither clang nor a vendor's library has for GPUs. They are
// stand-ins like those of math.h, in terms of the real functions.
#pragma once

#include_next <complex.h>

#ifdef __FERRY_STAND_IN

#define __FERRY_COMPLEX(Name, ...)                                                                 \
  __FERRY_STAND_IN(double _Complex, Name, (double _Complex __z)) {                                 \
    const double __x = __real__ __z, __y = __imag__ __z;                                           \
    __VA_ARGS__;                                                                                   \
  }                                                                                                \
  __FERRY_STAND_IN(float _Complex, Name##f, (float _Complex __z)) {                                \
    return __ferry_math_##Name(__z);                                                               \
  }
#define __FERRY_RETURN(Real, Imaginary)                                                            \
  return __builtin_complex((double)(Real), (double)(Imaginary))
/// Returns -i f(iz).
#define __FERRY_TURNED(Name)                                                                       \
  __z = __ferry_math_##Name(__builtin_complex(-__y, __x));                                         \
  __FERRY_RETURN(__imag__ __z, -__real__ __z)

#pragma omp declare target
// clang-format off
__FERRY_STAND_IN(double, creal, (double _Complex __z)) { return __real__ __z; }
__FERRY_STAND_IN(float, crealf, (float _Complex __z)) { return __real__ __z; }
__FERRY_STAND_IN(double, cimag, (double _Complex __z)) { return __imag__ __z; }
__FERRY_STAND_IN(float, cimagf, (float _Complex __z)) { return __imag__ __z; }
__FERRY_STAND_IN(double, cabs, (double _Complex __z)) { return hypot(__real__ __z, __imag__ __z); }
__FERRY_STAND_IN(float, cabsf, (float _Complex __z)) { return hypotf(__real__ __z, __imag__ __z); }
__FERRY_STAND_IN(double, carg, (double _Complex __z)) { return atan2(__imag__ __z, __real__ __z); }
__FERRY_STAND_IN(float, cargf, (float _Complex __z)) { return atan2f(__imag__ __z, __real__ __z); }

__FERRY_COMPLEX(conj, __FERRY_RETURN(__x, -__y))
__FERRY_COMPLEX(cproj,
  if (__builtin_isinf(__x) || __builtin_isinf(__y))
    __FERRY_RETURN(__builtin_inf(), copysign(0.0, __y));
  return __z)

__FERRY_COMPLEX(cexp,
  const double __r = exp(__x);
  __FERRY_RETURN(__r * cos(__y), __y == 0 ? __y : __r * sin(__y)))
__FERRY_COMPLEX(clog, __FERRY_RETURN(log(hypot(__x, __y)), atan2(__y, __x)))

// The larger part comes from a sum, and the other from it, so nothing cancels.
__FERRY_COMPLEX(csqrt,
  const double __large = sqrt(fabs(__x) / 2 + hypot(__x / 2, __y / 2));
  const double __small = __large == 0 ? 0 : fabs(__y) / (2 * __large);
  __FERRY_RETURN(__x < 0 ? __small : __large, copysign(__x < 0 ? __large : __small, __y)))

__FERRY_COMPLEX(csinh, __FERRY_RETURN(sinh(__x) * cos(__y), cosh(__x) * sin(__y)))
__FERRY_COMPLEX(ccosh, __FERRY_RETURN(cosh(__x) * cos(__y), sinh(__x) * sin(__y)))
// Divided through by the square of cosh(x), which would overflow.
__FERRY_COMPLEX(ctanh,
  const double __t = tanh(__x), __c = cos(__y) / cosh(__x), __d = __t * __t + __c * __c;
  __FERRY_RETURN(__t / __d, __c * sin(__y) / cosh(__x) / __d))
__FERRY_COMPLEX(csin, __FERRY_TURNED(csinh))
__FERRY_COMPLEX(ctan, __FERRY_TURNED(ctanh))
__FERRY_COMPLEX(ccos, return __ferry_math_ccosh(__builtin_complex(-__y, __x)))

// Kahan's formulas, from the roots of 1 - z and 1 + z, hold on both sides of the branch cuts.
#define __FERRY_ROOTS                                                                              \
  const double _Complex __m = __ferry_math_csqrt(__builtin_complex(1 - __x, -__y));                \
  const double _Complex __p = __ferry_math_csqrt(__builtin_complex(1 + __x, __y));                 \
  const double __h = asinh(__real__ __m * __imag__ __p - __imag__ __m * __real__ __p)
__FERRY_COMPLEX(casin, __FERRY_ROOTS;
  __FERRY_RETURN(atan2(__x, __real__ __m * __real__ __p - __imag__ __m * __imag__ __p), __h))
__FERRY_COMPLEX(cacos, __FERRY_ROOTS; __FERRY_RETURN(2 * atan2(__real__ __m, __real__ __p), -__h))
__FERRY_COMPLEX(cacosh, __FERRY_ROOTS;
  __FERRY_RETURN(fabs(__h), copysign(2 * atan2(__real__ __m, __real__ __p), __y)))
__FERRY_COMPLEX(catanh,
  const double __a = fabs(__x), __d = hypot(1 - __a, __y);
  __FERRY_RETURN(copysign(log1p(4 * __a / __d / __d) / 4, __x),
                 atan2(2 * __y, (1 - __a) * (1 + __a) - __y * __y) / 2))
__FERRY_COMPLEX(casinh, __FERRY_TURNED(casin))
__FERRY_COMPLEX(catan, __FERRY_TURNED(catanh))
// clang-format on

__FERRY_STAND_IN(double _Complex, cpow, (double _Complex __z, double _Complex __w)) {
  if (__z == 0 && __real__ __w > 0)
    return 0;
  return __ferry_math_cexp(__w * __ferry_math_clog(__z));
}
__FERRY_STAND_IN(float _Complex, cpowf, (float _Complex __z, float _Complex __w)) {
  return __ferry_math_cpow(__z, __w);
}
#pragma omp end declare target

#undef __FERRY_COMPLEX
#undef __FERRY_RETURN
#undef __FERRY_TURNED
#undef __FERRY_ROOTS

#endif
