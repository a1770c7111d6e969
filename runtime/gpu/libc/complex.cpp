// What clang calls to multiply and divide complex numbers. As annex G of the C standard asks, a
// number with an infinite part counts as infinite, even if its other part is not a number.
#include <stdint.h>

namespace {

constexpr double Infinity = __builtin_inf();

struct Number {
  double Real, Imaginary;

  bool isInfinite() const { return __builtin_isinf(Real) || __builtin_isinf(Imaginary); }
  bool isFinite() const { return __builtin_isfinite(Real) && __builtin_isfinite(Imaginary); }
  bool isLost() const { return __builtin_isnan(Real) && __builtin_isnan(Imaginary); }

  Number operator*(double Factor) const { return {Real * Factor, Imaginary * Factor}; }
  Number operator*(Number Other) const {
    return {Real * Other.Real - Imaginary * Other.Imaginary,
            Real * Other.Imaginary + Imaginary * Other.Real};
  }
  Number conjugate() const { return {Real, -Imaginary}; }

  /// A finite number that points the same way.
  Number direction() const {
    const auto Part = [&](double Value) {
      if (!isInfinite() && !__builtin_isnan(Value))
        return Value;
      return __builtin_copysign(__builtin_isinf(Value) ? 1 : 0, Value);
    };
    return {Part(Real), Part(Imaginary)};
  }

  /// A power of two that brings the larger part near 1.
  double scale() const {
    constexpr uint64_t FractionBits = 52, Bias = 1023;
    const double Larger = __builtin_fmax(__builtin_fabs(Real), __builtin_fabs(Imaginary));
    const uint64_t Exponent = __builtin_bit_cast(uint64_t, Larger) >> FractionBits;
    return __builtin_bit_cast(double, (Exponent < 2 * Bias ? 2 * Bias - Exponent : 1)
                                          << FractionBits);
  }

  template <typename T> auto as() const { return __builtin_complex(T(Real), T(Imaginary)); }
};

Number multiply(Number Left, Number Right) {
  const Number Product = Left * Right;
  if (!Product.isLost())
    return Product;
  const Number Direction = Left.direction() * Right.direction();
  const bool IsInfinite = Left.isInfinite() || Right.isInfinite() || Direction.isInfinite();
  return IsInfinite ? Direction * Infinity : Product;
}

Number divide(Number Top, Number Bottom) {
  if (Bottom.Real == 0 && Bottom.Imaginary == 0)
    return Top * __builtin_copysign(Infinity, Bottom.Real);
  if (Top.isInfinite() && Bottom.isFinite())
    return Top.direction() * Bottom.conjugate() * Infinity;
  if (Top.isFinite() && Bottom.isInfinite())
    return Top * 0 * Bottom.direction().conjugate();
  // Scaled, the squares neither overflow nor vanish.
  const double Scale = Bottom.scale();
  const Number Unit = Bottom * Scale, Turned = Top * Unit.conjugate();
  const double Norm = Unit.Real * Unit.Real + Unit.Imaginary * Unit.Imaginary;
  return Number{Turned.Real / Norm, Turned.Imaginary / Norm} * Scale;
}

} // namespace

extern "C" {

[[gnu::weak, gnu::noinline]] _Complex double __muldc3(double A, double B, double C, double D) {
  return multiply({A, B}, {C, D}).as<double>();
}
[[gnu::weak, gnu::noinline]] _Complex float __mulsc3(float A, float B, float C, float D) {
  return multiply({A, B}, {C, D}).as<float>();
}
[[gnu::weak, gnu::noinline]] _Complex double __divdc3(double A, double B, double C, double D) {
  return divide({A, B}, {C, D}).as<double>();
}
[[gnu::weak, gnu::noinline]] _Complex float __divsc3(float A, float B, float C, float D) {
  return divide({A, B}, {C, D}).as<float>();
}

} // extern "C"
