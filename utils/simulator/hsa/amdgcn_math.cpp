// AMD's arithmetic. Approximate operations are computed in full.
#include "utils/simulator/hsa/amdgcn_dialect.h"

#include <llvm/ADT/APInt.h>

#include <cmath>
#include <numbers>

namespace ferry::sim::hsa {
namespace {

using Table = std::map<std::string_view, Builtin>;

/// The transcendental unit has no denormals in single precision, whatever the mode.
template <typename T, typename Operation> Builtin transcendental(Operation) {
  return builtin([](const Site &, T Operand) {
    auto Flush = [](T Value) {
      return sizeof(T) == 4 && std::fpclassify(Value) == FP_SUBNORMAL ? std::copysign(T{0}, Value)
                                                                      : Value;
    };
    return Flush(static_cast<T>(Operation{}(Flush(Operand))));
  });
}

template <typename T> T median(T A, T B, T C) {
  if (std::isnan(A) || std::isnan(B) || std::isnan(C))
    return std::fmin(std::fmin(A, B), C);
  return std::fmax(std::fmin(A, B), std::fmin(std::fmax(A, B), C));
}

template <typename T> std::pair<T, int> split(T Value) {
  int Exponent = 0;
  T Mantissa = std::frexp(Value, &Exponent);
  return {Mantissa, std::isfinite(Value) ? Exponent : 0};
}

template <typename T> const Table &floatingPoint() {
  constexpr double Turn = 2 * std::numbers::pi;
  static const Table Operations{
      {"rcp", transcendental<T>([](T A) { return 1 / A; })},
      {"sqrt", transcendental<T>([](T A) { return std::sqrt(A); })},
      {"rsq", transcendental<T>([](double A) { return 1 / std::sqrt(A); })},
      {"exp2", transcendental<T>([](T A) { return std::exp2(A); })},
      {"log", transcendental<T>([](T A) { return std::log2(A); })},
      {"sin", transcendental<T>([](T A) { return std::sin(A * Turn); })},
      {"cos", transcendental<T>([](T A) { return std::cos(A * Turn); })},
      {"fract", builtin([](const Site &, T A) {
         return std::min(A - std::floor(A), std::nextafter(T{1}, T{0}));
       })},
      {"fmed3", builtin([](const Site &, T A, T B, T C) { return median(A, B, C); })},
      {"frexp.mant", builtin([](const Site &, T A) { return split(A).first; })},
      {"frexp.exp.i32", builtin([](const Site &, T A) { return split(A).second; })},
  };
  return Operations;
}

constexpr unsigned FractionBits = 1408;

/// 2/pi in fixed point, from Machin's formula. Only its last dozen bits are off.
llvm::APInt computeTwoOverPi() {
  constexpr unsigned Width = 2 * FractionBits + 64;
  auto ArctangentOfInverse = [](uint64_t N) {
    llvm::APInt Sum(Width, 0), Power = llvm::APInt::getOneBitSet(Width, FractionBits).udiv(N);
    for (uint64_t Odd = 1; !Power.isZero(); Odd += 2, Power = Power.udiv(N * N))
      Sum += Odd % 4 == 1 ? Power.udiv(Odd) : -Power.udiv(Odd);
    return Sum;
  };
  llvm::APInt Pi = ArctangentOfInverse(5) * 16 - ArctangentOfInverse(239) * 4;
  return llvm::APInt::getOneBitSet(Width, 2 * FractionBits + 1).udiv(Pi);
}

/// A piece of 53 bits of 2/pi, counted from the first bit that matters to the sine of \p Angle.
double pieceOfTwoOverPi(double Angle, uint32_t Piece) {
  static const llvm::APInt TwoOverPi = computeTwoOverPi();
  constexpr int PieceBits = 53, HardwareBits = 1201;
  auto Exponent = static_cast<int>(std::bit_cast<uint64_t>(Angle) >> 52 & 0x7ff);
  int End = static_cast<int>(Piece % 32 + 1) * PieceBits + std::max(Exponent - 1077, 0);
  if (End - PieceBits >= HardwareBits)
    return 0;
  auto Bits = static_cast<double>(TwoOverPi.extractBitsAsZExtValue(PieceBits, FractionBits - End));
  return std::ldexp(Bits, (Exponent >= 1968 ? 128 : 0) - End);
}

template <typename T> Builtin bitField() {
  return builtin([](const Site &, T Value, uint32_t Offset, uint32_t Width) {
    uint32_t Unused = 32 - Width % 32;
    return Unused == 32 ? 0 : static_cast<T>(Value >> Offset % 32 << Unused) >> Unused;
  });
}

const Table &otherOperations() {
  static const Table Operations{
      {"trig.preop.f64", builtin([](const Site &, double Angle, uint32_t Piece) {
         return pieceOfTwoOverPi(Angle, Piece);
       })},
      {"ubfe.i32", bitField<uint32_t>()},
      {"sbfe.i32", bitField<int32_t>()},
      {"alignbyte", builtin([](const Site &, uint64_t High, uint64_t Low, uint32_t Bytes) {
         return (High << 32 | Low) >> 8 * (Bytes % 4);
       })},
  };
  return Operations;
}

std::optional<Builtin> lookUp(const Table &In, std::string_view Name) {
  auto Found = In.find(Name);
  return Found == In.end() ? std::nullopt : std::optional(Found->second);
}

} // namespace

std::optional<Builtin> findAmdgcnArithmetic(std::string_view Name) {
  if (std::optional<Builtin> Found = lookUp(otherOperations(), Name))
    return Found;
  std::string_view Opcode = Name.substr(0, Name.rfind('.'));
  if (Name.ends_with(".f32"))
    return lookUp(floatingPoint<float>(), Opcode);
  if (Name.ends_with(".f64"))
    return lookUp(floatingPoint<double>(), Opcode);
  return std::nullopt;
}

} // namespace ferry::sim::hsa
