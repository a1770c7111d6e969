// Steele and White's method, in exact arithmetic.
#include "runtime/gpu/fortran/decimal.h"

namespace ferry::fortran {
namespace {

/// Wide enough for the smallest double, with a digit to spare.
class Natural {
public:
  Natural(uint64_t Value, int Shift) : Words{uint32_t(Value), uint32_t(Value >> 32)} {
    for (; Shift > 0; Shift -= 16)
      multiply(1U << (Shift < 16 ? Shift : 16));
  }

  [[gnu::noinline]] void multiply(uint32_t Factor) {
    uint64_t Carry = 0;
#pragma nounroll
    for (uint32_t &Word : Words) {
      Carry += uint64_t{Word} * Factor;
      Word = uint32_t(Carry);
      Carry >>= 32;
    }
  }

  [[gnu::noinline]] void subtract(const Natural &Less) {
    int64_t Borrow = 0;
#pragma nounroll
    for (int I = 0; I < Length; ++I) {
      Borrow += int64_t{Words[I]} - Less.Words[I];
      Words[I] = uint32_t(Borrow);
      Borrow >>= 32;
    }
  }

  /// The sign of `this * Times + Addend * AddendTimes - Other`.
  [[gnu::noinline]] int compare(int Times, const Natural &Addend, int AddendTimes,
                                const Natural &Other) const {
    int64_t Carry = 0;
    bool IsZero = true;
#pragma nounroll
    for (int I = 0; I < Length; ++I) {
      Carry += int64_t{Words[I]} * Times + int64_t{Addend.Words[I]} * AddendTimes - Other.Words[I];
      IsZero &= uint32_t(Carry) == 0;
      Carry >>= 32;
    }
    return Carry < 0 ? -1 : Carry || !IsZero;
  }
  int compare(const Natural &Other) const { return compare(1, Other, 0, Other); }

private:
  static constexpr int Length = 35;
  uint32_t Words[Length];
};

} // namespace

Decimal shortestDecimal(uint64_t Mantissa, int Power, bool IsAtStep) {
  // The number is Rest / Scale. What is nearer than Below / Scale reads back as it does.
  const int Up = Power > 0 ? Power : 0, Down = Up - Power, Halves = 1 + IsAtStep;
  Natural Rest(Mantissa, Up + Halves), Scale(1, Down + Halves), Below(1, Up);
  const auto ReachesNext = [&] { return Rest.compare(1, Below, Halves, Scale) > 0; };
  Decimal Result;
  for (; ReachesNext(); ++Result.Exponent)
    Scale.multiply(10);
  for (;;) {
    Rest.multiply(10);
    Below.multiply(10);
    char Digit = 0;
    for (; Rest.compare(Scale) >= 0; ++Digit)
      Rest.subtract(Scale);
    const bool IsNear = Rest.compare(Below) < 0, IsNearNext = ReachesNext();
    if (IsNearNext && (!IsNear || Rest.compare(2, Below, 0, Scale) > 0))
      ++Digit;
    if (Digit || Result.Count)
      Result.Digits[Result.Count++] = char('0' + Digit);
    else
      --Result.Exponent;
    if (IsNear || IsNearNext)
      return Result;
  }
}

} // namespace ferry::fortran
