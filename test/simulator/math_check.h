// Compares what a vendor's math library computed in a kernel with the host's library.
#pragma once

#include "test/simulator/kernels/math_functions.h"

#include <gtest/gtest.h>

#include <cmath>

namespace ferry::sim::test {

/// The largest take the trigonometric functions through their long argument reduction.
inline constexpr double MathArguments[] = {0.3, 2.5, 7.25, -1.5, 1e6 + 0.5, 1e22, 1e300};

inline void expectClose(const char *Name, double Argument, double Got, double Expected,
                        double Tolerance) {
  EXPECT_TRUE(Got == Expected || (std::isnan(Got) && std::isnan(Expected)) ||
              std::abs(Got - Expected) <= Tolerance * std::abs(Expected))
      << Name << " of " << Argument << " is " << Got << ", not " << Expected;
}

/// \p Results has each function of \p X and \p Y, in double and then in single precision.
inline void expectHostsResults(const double *Results, double X, double Y) {
  auto Narrow = static_cast<float>(X);
#define COMPARE(Name, ...)                                                                         \
  expectClose(#Name, X, *Results++, ::Name(X __VA_OPT__(, Y)), 1e-14);                             \
  expectClose(#Name "f", X, *Results++, ::Name##f(Narrow __VA_OPT__(, Y)), 2e-6);
  FOR_EACH_MATH_FUNCTION(COMPARE)
#undef COMPARE
}

} // namespace ferry::sim::test
