// The intrinsic functions that flang does not write as loops, and STOP.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/fortran/descriptor.h"

namespace ferry::fortran {
namespace {

/// It scales the elements, so that no square overflows.
template <typename Real> Real norm(const Descriptor &Array) {
  const auto At = [&](int64_t I) {
    return double(*reinterpret_cast<const Real *>(Array.element(I)));
  };
  double Largest = 0, Sum = 0;
  for (int64_t I = 0; I < Array.elements(); ++I)
    Largest = __builtin_fmax(Largest, __builtin_fabs(At(I)));
  if (Largest == 0 || __builtin_isinf(Largest))
    Largest = 1;
  for (int64_t I = 0; I < Array.elements(); ++I)
    Sum += (At(I) / Largest) * (At(I) / Largest);
  return Real(Largest * __builtin_sqrt(Sum));
}

void makeResult(Descriptor &Result, const Descriptor &Like, int Rank) {
  Result.ElementBytes = Like.ElementBytes;
  Result.Type = Like.Type;
  Result.Rank = Rank;
  Result.packStrides();
  Result.Base = allocate(Result.bytes());
}

struct Complex {
  double Re, Im;

  Complex operator*(Complex Other) const {
    return {Re * Other.Re - Im * Other.Im, Re * Other.Im + Im * Other.Re};
  }
};

const char *stopWords(bool IsError) { return IsError ? "ERROR STOP" : "STOP"; }

} // namespace

extern "C" {

bool FERRY_FORTRAN(IsContiguous)(const Descriptor &Array) { return Array.isContiguous(Array.Rank); }
bool FERRY_FORTRAN(IsContiguousUpTo)(const Descriptor &Array, int Dimensions) {
  return Array.isContiguous(Dimensions);
}
int64_t FERRY_FORTRAN(Size)(const Descriptor &Array, const char *, int) { return Array.elements(); }
int64_t FERRY_FORTRAN(SizeDim)(const Descriptor &Array, int Dimension, const char *, int) {
  return Array.Axes[Dimension - 1].Extent;
}
int64_t FERRY_FORTRAN(LboundDim)(const Descriptor &Array, int Dimension, const char *, int) {
  return Array.Axes[Dimension - 1].Extent ? Array.Axes[Dimension - 1].Lower : 1;
}

float FERRY_FORTRAN(Norm2_4)(const Descriptor &Array, const char *, int, int) {
  return norm<float>(Array);
}
double FERRY_FORTRAN(Norm2_8)(const Descriptor &Array, const char *, int, int) {
  return norm<double>(Array);
}

void FERRY_FORTRAN(Spread)(Descriptor &Result, const Descriptor &Source, int Dimension,
                           int64_t Copies, const char *, int) {
  int64_t Inner = 1;
  for (int D = 0, From = 0; D <= Source.Rank; ++D) {
    Result.Axes[D] = {
        1, D + 1 == Dimension ? (Copies > 0 ? Copies : 0) : Source.Axes[From++].Extent, 0};
    Inner *= D + 1 < Dimension ? Result.Axes[D].Extent : 1;
  }
  makeResult(Result, Source, Source.Rank + 1);
  for (int64_t I = 0; I < Result.elements(); ++I)
    __builtin_memcpy(Result.element(I), Source.element(I / Inner / Copies * Inner + I % Inner),
                     Source.ElementBytes);
}

size_t FERRY_FORTRAN(Index1)(const char *Text, size_t Length, const char *Part, size_t PartLength,
                             bool FromBack) {
  for (size_t Tried = 0; Tried + PartLength <= Length; ++Tried) {
    const size_t Start = FromBack ? Length - PartLength - Tried : Tried;
    size_t Equal = 0;
    while (Equal < PartLength && Text[Start + Equal] == Part[Equal])
      ++Equal;
    if (Equal == PartLength)
      return Start + 1;
  }
  return 0;
}

void __ferry_fortran_complex_power(Complex &Base, int64_t Exponent) {
  Complex Power{1, 0}, Square = Base;
  for (uint64_t Bits = Exponent < 0 ? -uint64_t(Exponent) : Exponent; Bits; Bits /= 2) {
    if (Bits % 2)
      Power = Power * Square;
    Square = Square * Square;
  }
  if (Exponent < 0) {
    const double Scale = __builtin_fabs(Power.Re) + __builtin_fabs(Power.Im);
    const Complex Unit{Power.Re / Scale, Power.Im / Scale};
    const double Divisor = (Unit.Re * Unit.Re + Unit.Im * Unit.Im) * Scale;
    Power = {Unit.Re / Divisor, -Unit.Im / Divisor};
  }
  Base = Power;
}

// Only the host can end a program in order, so each of these fails the region.

[[noreturn]] void FERRY_FORTRAN(StopStatement)(int Code, bool IsError, bool) {
  device::fail("Fortran %s in a kernel: code %lld\n", stopWords(IsError), Code);
}
[[noreturn]] void FERRY_FORTRAN(StopStatementText)(const char *Text, size_t Length, bool IsError,
                                                   bool) {
  char Ended[128] = {};
  for (size_t I = 0; I < Length && I + 1 < sizeof(Ended); ++I)
    Ended[I] = Text[I];
  device::fail("Fortran %s in a kernel: %s\n", stopWords(IsError), Ended);
}
[[noreturn]] void FERRY_FORTRAN(ReportFatalUserError)(const char *Text, const char *File,
                                                      int Line) {
  device::fail("%s:%lld: error: %s\n", File, Line, Text);
}

} // extern "C"

} // namespace ferry::fortran
