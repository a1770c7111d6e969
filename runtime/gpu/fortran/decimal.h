// The fewest decimal digits that tell a floating-point number from its neighbours.
#pragma once

#include <stdint.h>

namespace ferry::fortran {

/// The number is 0.Digits times ten to the Exponent.
struct Decimal {
  char Digits[20];
  int Count = 0, Exponent = 0;
};

/// For `Mantissa * 2**Power`, which is not 0. \p IsAtStep says that the neighbour below is half as
/// far as the one above.
Decimal shortestDecimal(uint64_t Mantissa, int Power, bool IsAtStep);

} // namespace ferry::fortran
