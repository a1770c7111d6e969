// NVIDIA's arithmetic. An operation is named opcode.modifiers.type, and the modifiers choose the
// rounding and whether denormals are flushed. Approximate operations are computed in full.
#include "utils/simulator/cuda/nvptx_dialect.h"
#include "utils/simulator/engine/settings.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

namespace ferry::sim::cuda {
namespace {

using Table = std::map<std::string_view, Builtin>;

// A Site's Variant holds an index into Roundings, and this flag.
constexpr uint32_t FlushesDenormals = 4;
constexpr std::pair<std::string_view, int> Roundings[] = {
    {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}};

template <typename T> T flush(const Site &At, T Value) {
  if constexpr (std::is_floating_point_v<T>)
    if (At.Variant & FlushesDenormals && std::fpclassify(Value) == FP_SUBNORMAL)
      return std::copysign(T{0}, Value);
  return Value;
}

/// Applies \p Operation to operands of type T, under the modifiers of its site.
template <typename T, typename Operation> Builtin rounded(Operation) {
  return builtin([](const Site &At, T A, T B, T C) {
    int Rounding = Roundings[At.Variant % std::size(Roundings)].second;
    if (Rounding != FE_TONEAREST)
      std::fesetround(Rounding);
    auto Result = [&] {
      if constexpr (std::is_invocable_v<Operation, T>)
        return Operation{}(flush(At, A));
      else if constexpr (std::is_invocable_v<Operation, T, T>)
        return Operation{}(flush(At, A), flush(At, B));
      else
        return Operation{}(flush(At, A), flush(At, B), flush(At, C));
    }();
    if (Rounding != FE_TONEAREST)
      std::fesetround(FE_TONEAREST);
    return flush(At, Result);
  });
}

template <typename T> const Table &floatingPoint() {
  static const Table Operations{
      {"add", rounded<T>([](T A, T B) { return A + B; })},
      {"sub", rounded<T>([](T A, T B) { return A - B; })},
      {"mul", rounded<T>([](T A, T B) { return A * B; })},
      {"div", rounded<T>([](T A, T B) { return A / B; })},
      {"fma", rounded<T>([](T A, T B, T C) { return std::fma(A, B, C); })},
      {"fmin", rounded<T>([](T A, T B) { return std::fmin(A, B); })},
      {"fmax", rounded<T>([](T A, T B) { return std::fmax(A, B); })},
      {"rcp", rounded<T>([](T A) { return 1 / A; })},
      {"sqrt", rounded<T>([](T A) { return std::sqrt(A); })},
      {"rsqrt", rounded<T>([](T A) { return 1 / std::sqrt(A); })},
      {"fabs", rounded<T>([](T A) { return std::fabs(A); })},
      {"floor", rounded<T>([](T A) { return std::floor(A); })},
      {"ceil", rounded<T>([](T A) { return std::ceil(A); })},
      {"trunc", rounded<T>([](T A) { return std::trunc(A); })},
      {"round", rounded<T>([](T A) { return std::nearbyint(A); })}, // Ties go to even.
      {"saturate", rounded<T>([](T A) { return A > 0 ? std::fmin(A, T{1}) : T{0}; })},
      {"ex2", rounded<T>([](T A) { return std::exp2(A); })},
      {"lg2", rounded<T>([](T A) { return std::log2(A); })},
      {"sin", rounded<T>([](T A) { return std::sin(A); })},
      {"cos", rounded<T>([](T A) { return std::cos(A); })},
      {"tanh", rounded<T>([](T A) { return std::tanh(A); })},
  };
  return Operations;
}

/// To an integer, it saturates. NaN gives 0 from float to 32 bits, and else only the top bit.
template <typename From, typename To> Builtin conversion() {
  return rounded<From>([](From Value) -> To {
    if constexpr (std::is_integral_v<To>) {
      using Limits = std::numeric_limits<To>;
      From Whole = std::nearbyint(Value);
      if (std::isnan(Whole))
        return sizeof(From) == 4 && sizeof(To) == 4 ? 0 : To{1} << (8 * sizeof(To) - 1);
      if (Whole >= std::ldexp(From{1}, Limits::digits))
        return Limits::max();
      return Whole <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(Whole);
    } else {
      return static_cast<To>(Value);
    }
  });
}

const Table &conversions() {
  static const Table Operations{
      {"d2f", conversion<double, float>()},      {"d2i", conversion<double, int32_t>()},
      {"d2ui", conversion<double, uint32_t>()},  {"d2ll", conversion<double, int64_t>()},
      {"d2ull", conversion<double, uint64_t>()}, {"f2i", conversion<float, int32_t>()},
      {"f2ui", conversion<float, uint32_t>()},   {"f2ll", conversion<float, int64_t>()},
      {"f2ull", conversion<float, uint64_t>()},  {"i2f", conversion<int32_t, float>()},
      {"ui2f", conversion<uint32_t, float>()},   {"ll2f", conversion<int64_t, float>()},
      {"ull2f", conversion<uint64_t, float>()},  {"i2d", conversion<int32_t, double>()},
      {"ui2d", conversion<uint32_t, double>()},  {"ll2d", conversion<int64_t, double>()},
      {"ull2d", conversion<uint64_t, double>()},
  };
  return Operations;
}

template <typename T, typename Wide> Builtin highProduct() {
  return builtin(
      [](const Site &, T A, T B) { return static_cast<T>(Wide{A} * B >> 8 * sizeof(T)); });
}

template <typename T> Builtin addDifference() {
  return builtin([](const Site &, T A, T B, uint32_t Sum) {
    return Sum + static_cast<uint32_t>(std::abs(int64_t{A} - int64_t{B}));
  });
}

/// Each nibble of \p Selector picks a byte of High:Low, or with its top bit that byte's sign.
uint32_t permuteBytes(uint32_t Low, uint32_t High, uint32_t Selector) {
  uint64_t Bytes = uint64_t{High} << 32 | Low;
  uint32_t Result = 0;
  for (unsigned I = 0; I < 4; ++I, Selector >>= 4) {
    uint32_t Byte = Bytes >> 8 * (Selector & 7) & 0xff;
    Result |= (Selector & 8 ? (Byte >> 7) * 0xff : Byte) << 8 * I;
  }
  return Result;
}

const Table &bitOperations() {
  static const Table Operations{
      {"d2i.lo", builtin([](const Site &, uint64_t Bits) { return Bits & UINT32_MAX; })},
      {"d2i.hi", builtin([](const Site &, uint64_t Bits) { return Bits >> 32; })},
      {"lohi.i2d",
       builtin([](const Site &, uint64_t Low, uint64_t High) { return High << 32 | Low; })},
      {"mulhi.i", highProduct<int32_t, int64_t>()},
      {"mulhi.ui", highProduct<uint32_t, uint64_t>()},
      {"mulhi.ll", highProduct<int64_t, __int128_t>()},
      {"mulhi.ull", highProduct<uint64_t, __uint128_t>()},
      {"sad.i", addDifference<int32_t>()},
      {"sad.ui", addDifference<uint32_t>()},
      {"prmt", builtin([](const Site &, uint32_t Low, uint32_t High, uint32_t Selector) {
         return permuteBytes(Low, High, Selector);
       })},
  };
  return Operations;
}

std::optional<Builtin> lookUp(const Table &In, std::string_view Name, uint32_t Variant) {
  auto Found = In.find(Name);
  if (Found == In.end())
    return std::nullopt;
  return Builtin{Found->second.Function, Variant};
}

__uint128_t joinHalves(uint64_t Low, uint64_t High) { return __uint128_t{High} << 64 | Low; }

uint64_t wantedHalf(const Site &At, __uint128_t Value) {
  return static_cast<uint64_t>(At.WantsSecondField ? Value >> 64 : Value);
}

} // namespace

std::optional<Builtin> findLibdeviceSequence(std::string_view Text) {
  using Word = uint64_t;
  auto Has = [&](std::string_view Part) { return Text.find(Part) != Text.npos; };
  if (Text == "{mad.lo.cc.u32$0,$2,$3,$4;madc.hi.u32$1,$2,$3,0;}")
    return builtin(
        [](const Site &, uint32_t A, uint32_t B, uint32_t C) { return Word{A} * B + C; });
  if (Text.starts_with("{.reg.pred__$$temp3;setp.equ.f64") && Has(";selp.f64$0,$3,$4,"))
    return builtin([](const Site &, double A, double B, double IfSame, double IfNot) {
      return std::islessgreater(A, B) ? IfNot : IfSame;
    });
  // The rest is arithmetic on 128 bits, done in four registers.
  if (!Text.starts_with("{.reg.u32r0,r1,r2,r3,") || !Has("mov.b64$1,{r2,r3};"))
    return std::nullopt;
  if (Has(";addc.u32r3,a3,b3;"))
    return builtin([](const Site &At, Word A0, Word A1, Word B0, Word B1) {
      return wantedHalf(At, joinHalves(A0, A1) + joinHalves(B0, B1));
    });
  if (Has(";subc.u32r3,a3,b3;"))
    return builtin([](const Site &At, Word A0, Word A1, Word B0, Word B1) {
      return wantedHalf(At, joinHalves(A0, A1) - joinHalves(B0, B1));
    });
  if (Has(";mad.lo.cc.u32r0,alo,blo,clo;"))
    return builtin([](const Site &At, Word A, Word B, Word C) {
      return wantedHalf(At, __uint128_t{A} * B + C);
    });
  if (Has(";mul.lo.u32r0,alo,blo;"))
    return builtin(
        [](const Site &At, Word A, Word B) { return wantedHalf(At, __uint128_t{A} * B); });
  return std::nullopt;
}

std::optional<Builtin> findArithmetic(std::string_view Name) {
  if (std::optional<Builtin> Found = lookUp(bitOperations(), Name, 0))
    return Found;
  std::vector<std::string> Parts = splitList(Name, '.');
  if (Parts.size() < 2)
    return std::nullopt;
  const Table *Operations = &conversions();
  uint32_t Variant = 0;
  for (const std::string &Part : std::span(Parts).subspan(1)) {
    const auto *Rounding = std::find_if(std::begin(Roundings), std::end(Roundings),
                                        [&](const auto &Entry) { return Entry.first == Part; });
    if (Rounding != std::end(Roundings))
      Variant |= Rounding - Roundings;
    else if (Part == "ftz")
      Variant |= FlushesDenormals;
    else if (Part == "f" || Part == "f32" || Part == "full") // Only div.full has no type.
      Operations = &floatingPoint<float>();
    else if (Part == "d" || Part == "f64")
      Operations = &floatingPoint<double>();
    else if (Part != "approx")
      return std::nullopt;
  }
  return lookUp(*Operations, Parts.front(), Variant);
}

} // namespace ferry::sim::cuda
