// Every function of <math.h> and <complex.h> that kernels have agrees with the host's.
// REQUIRES: gpu, !amd || rocm-libs
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t -lm && %run %t
// RUN: %compile -O2 -DOPTIMIZED %s -o %t -lm && %run %t
#define _GNU_SOURCE
#include "Inputs/compare_math.h"

#include <complex.h>
#include <math.h>

// F(name) is the function for T, and X, Y and N are arguments.
// clang-format off
#define REAL_FUNCTIONS(F, T)                                                                       \
  ONE(F(acos)) ONE(F(acosh)) ONE(F(asin)) ONE(F(asinh)) ONE(F(atan)) ONE(F(atanh)) ONE(F(cbrt))    \
  ONE(F(ceil)) ONE(F(cos)) ONE(F(cosh)) ONE(F(erf)) ONE(F(erfc)) ONE(F(exp)) ONE(F(exp10))         \
  ONE(F(exp2)) ONE(F(expm1)) ONE(F(fabs)) ONE(F(floor)) ONE(F(lgamma)) ONE(F(log)) ONE(F(log10))   \
  ONE(F(log1p)) ONE(F(log2)) ONE(F(logb)) ONE(F(nearbyint)) ONE(F(rint)) ONE(F(round))             \
  ONE(F(sin)) ONE(F(sinh)) ONE(F(sqrt)) ONE(F(tan)) ONE(F(tanh)) ONE(F(tgamma)) ONE(F(trunc))      \
  BESSEL(F(j0)) BESSEL(F(j1)) BESSEL(F(y0)) BESSEL(F(y1)) ONE(!!isfinite) ONE(!!isinf) ONE(!!isnan)\
  ONE(!!isnormal) ONE(!!signbit) ONE(fpclassify)                                                   \
  TWO(F(atan2)) TWO(F(copysign)) TWO(F(fdim)) TWO(F(fmax)) TWO(F(fmin)) TWO(F(fmod))               \
  TWO(F(hypot)) TWO(F(pow)) TWO(F(remainder)) TWO(isless) TWO(isunordered)                         \
  CHECKED((F(nextafter)(X, Y) - X) * 1e20) CHECKED(F(fma)(X, Y, X)) CHECKED(F(nan)(""))            \
  CHECKED(F(ldexp)(X, N)) CHECKED(F(scalbn)(X, N)) CHECKED(F(scalbln)(X, N))                       \
  CHECKED(F(jn)(2, Y)) CHECKED(F(yn)(N, Y)) CHECKED(F(ilogb)(Y))                                   \
  CHECKED(F(lrint)(Y)) CHECKED(F(llrint)(Y)) CHECKED(F(lround)(Y)) CHECKED(F(llround)(Y))          \
  { int Int = 0; T Part = 0, Other = 0;                                                            \
    CHECKED(F(frexp)(Y, &Int)) CHECKED(Int) CHECKED(F(modf)(X, &Part)) CHECKED(Part)               \
    CHECKED(F(remquo)(Y, 0.75, &Int)) CHECKED(Int % 8)                                             \
    F(sincos)(X, &Part, &Other); CHECKED(Part) CHECKED(Other) }
#define COMPLEX_FUNCTIONS(F, T)                                                                    \
  const T _Complex Z = __builtin_complex(F(fabs)(X) < 40 ? X : -Y, X == 0 ? 0 : Y);                \
  __auto_type W = Z;                                                                               \
  CHECKED(F(cabs)(Z)) CHECKED(F(carg)(Z)) BOTH(F(conj)(Z)) BOTH(F(cproj)(Z)) BOTH(F(cexp)(Z))      \
  BOTH(F(clog)(Z)) BOTH(F(csqrt)(Z)) BOTH(F(csin)(Z)) BOTH(F(ccos)(Z)) BOTH(F(ctan)(Z))            \
  BOTH(F(csinh)(Z)) BOTH(F(ccosh)(Z)) BOTH(F(ctanh)(Z)) BOTH(F(casin)(Z)) BOTH(F(cacos)(Z))        \
  BOTH(F(catan)(Z)) BOTH(F(casinh)(Z)) BOTH(F(cacosh)(Z)) BOTH(F(catanh)(Z))                       \
  BOTH(F(cpow)(Z, 0.75 + 0.25 * I)) BOTH(Z * (Z + 1)) BOTH(Z / (Z + 2 * I))                        \
  BOTH(F(csqrt)(Y)) BOTH(F(casin)(Y)) BOTH(F(cacosh)(Y)) BOTH(F(catanh)(Y))
// clang-format on
// Optimizing them takes long, and they bring no new instruction.
#ifdef OPTIMIZED
#undef COMPLEX_FUNCTIONS
#define COMPLEX_FUNCTIONS(F, T)
#endif
#define BOTH(Expression)                                                                           \
  W = Expression;                                                                                  \
  record(Out, creal(W), NAME_OF(Expression));                                                      \
  record(Out, cimag(W), NAME_OF(Expression));
#define ONE(Function) CHECKED(Function(X))
#define TWO(Function) CHECKED(Function(X, Y))
// In double, libdevice bounds only the absolute error of these.
#define BESSEL(Function) CHECKED(Function(X) + (sizeof(X) == sizeof(double) ? 100 : 0))
#define DOUBLE(Name) Name
#define FLOAT(Name) Name##f

static void inDouble(struct Results *Out, double X, double Y, int N) {
  REAL_FUNCTIONS(DOUBLE, double)
  COMPLEX_FUNCTIONS(DOUBLE, double)
  double (*volatile Pointer)(double) = N % 2 ? cos : sqrt;
  CHECKED(Pointer(X))
  CHECKED(__builtin_sin(X))
}
static void inFloat(struct Results *Out, float X, float Y, int N) {
  REAL_FUNCTIONS(FLOAT, float)
  COMPLEX_FUNCTIONS(FLOAT, float)
}

int main(void) { return compareWithHost(); }
