#pragma once

/// A function of two arguments is marked with a second word.
// clang-format off
#define FOR_EACH_MATH_FUNCTION(X)                                                                  \
  X(sin) X(cos) X(tan) X(atan) X(sinh) X(cosh) X(tanh) X(asinh)                                    \
  X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sqrt) X(cbrt)                         \
  X(erf) X(erfc) X(lgamma) X(tgamma) X(floor) X(ceil) X(round) X(rint) X(trunc) X(fabs)            \
  X(pow, binary) X(fmod, binary) X(remainder, binary) X(atan2, binary) X(hypot, binary)            \
  X(fmin, binary)
// clang-format on
