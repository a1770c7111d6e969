// The overloads of <cmath> and the functions of <complex> agree with the host's.
// REQUIRES: gpu, !amd || rocm-libs
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t
#include "Inputs/compare_math.h"

#include <cmath>
#include <complex>

#define ONE(Name) CHECKED(std::Name(X))
#define TWO(Name) CHECKED(std::Name(X, Y))
#define BOTH(Expression) CHECKED(std::real(Expression)) CHECKED(std::imag(Expression))

// clang-format off
template <typename A, typename B> static void realFunctions(Results *Out, A X, B Y) {
  ONE(abs) ONE(acos) ONE(acosh) ONE(asin) ONE(asinh) ONE(atan) ONE(atanh) ONE(cbrt) ONE(ceil)
  ONE(cos) ONE(cosh) ONE(erf) ONE(erfc) ONE(exp) ONE(exp2) ONE(expm1) ONE(fabs) ONE(floor)
  ONE(lgamma) ONE(log) ONE(log10) ONE(log1p) ONE(log2) ONE(logb) ONE(nearbyint) ONE(rint)
  ONE(round) ONE(sin) ONE(sinh) ONE(sqrt) ONE(tan) ONE(tanh) ONE(tgamma) ONE(trunc) ONE(isfinite)
  ONE(isinf) ONE(isnan) ONE(isnormal) ONE(signbit) ONE(fpclassify)
  TWO(atan2) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot) TWO(pow)
  TWO(remainder) TWO(nextafter)
  CHECKED(std::ilogb(Y)) CHECKED(std::lrint(Y)) CHECKED(std::llrint(Y)) CHECKED(std::lround(Y))
  CHECKED(std::llround(Y)) CHECKED(std::pow(Y, 3)) CHECKED(std::ldexp(X, 3))
  CHECKED(std::scalbn(X, 3)) CHECKED(std::fma(X, Y, X)) CHECKED(std::hypot(Y, Y, B{2}))
  int Int = 0;
  CHECKED(std::scalbln(X, 3)) CHECKED(std::frexp(Y, &Int)) CHECKED(std::remquo(Y, B{2}, &Int))
}

template <typename T> static void complexFunctions(Results *Out, std::complex<T> Z) {
  CHECKED(abs(Z)) CHECKED(arg(Z)) CHECKED(norm(Z)) BOTH(proj(Z)) BOTH(exp(Z)) BOTH(log(Z))
  BOTH(log10(Z)) BOTH(sqrt(Z)) BOTH(sin(Z)) BOTH(cos(Z)) BOTH(tan(Z)) BOTH(sinh(Z)) BOTH(cosh(Z))
  BOTH(tanh(Z)) BOTH(asin(Z)) BOTH(acos(Z)) BOTH(atan(Z)) BOTH(asinh(Z)) BOTH(acosh(Z))
  BOTH(atanh(Z)) BOTH(pow(Z, 2)) BOTH(pow(Z, T{0.75})) BOTH(pow(T{2}, Z)) BOTH(pow(Z, Z / T{4}))
  BOTH(std::polar(T{2}, Z.real())) BOTH(Z * (Z + T{3})) BOTH(Z / (Z + T{3}))
}
// clang-format on

static void inDouble(Results *Out, double X, double Y, int N) {
  CHECKED(std::pow(X, N))
  realFunctions(Out, N, N + 2L);
  complexFunctions<double>(Out, {Y / 4, 0.3 * N});
}

static void inFloat(Results *Out, float X, float Y, int N) {
  realFunctions(Out, X, Y);
  complexFunctions<float>(Out, {Y / 4, 0.3F * N});
}

int main() { return compareWithHost(); }
