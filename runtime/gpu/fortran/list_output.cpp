// List-directed output, in the form of flang's own library. Each line is one call of vprintf, so
// its text is never split.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/fortran/decimal.h"
#include "runtime/gpu/fortran/descriptor.h"

namespace ferry::fortran {
namespace {

constexpr int LineLength = 79;

struct Text {
  char Letters[LineLength + 1];
  int Length = 0;

  void add(char Letter) { Letters[Length++] = Letter; }
  void add(const char *Word) {
    while (*Word)
      add(*Word++);
  }
  [[gnu::noinline]] void addNumber(int64_t Number, int LeastDigits = 1) {
    if (Number < 0)
      add('-');
    char Reversed[20];
    int Count = 0;
    for (uint64_t Rest = Number < 0 ? -uint64_t(Number) : Number; Rest || Count < LeastDigits;
         Rest /= 10)
      Reversed[Count++] = char('0' + Rest % 10);
    while (Count)
      add(Reversed[--Count]);
  }

  template <typename Real, typename Bits> void addReal(Real Number) {
    constexpr int Fraction = sizeof(Real) == 4 ? 23 : 52, Bias = sizeof(Real) == 4 ? 127 : 1023;
    if (__builtin_isnan(Number))
      return add("NaN");
    if (__builtin_signbit(Number))
      add('-');
    if (__builtin_isinf(Number) || Number == 0)
      return add(Number == 0 ? "0." : "Inf");
    const auto Word = __builtin_bit_cast(Bits, Number);
    const uint64_t Low = Word & ((Bits{1} << Fraction) - 1);
    const int Biased = int(Word >> Fraction) & (2 * Bias + 1);
    addDecimal(shortestDecimal(Low | uint64_t{Biased != 0} << Fraction,
                               (Biased ? Biased : 1) - Bias - Fraction, !Low && Biased > 1),
               sizeof(Real) == 4 ? 6 : 15);
  }

  [[gnu::noinline]] void addDecimal(const Decimal &Number, int MostBeforePoint) {
    const bool IsPlain = Number.Exponent >= 0 && Number.Exponent <= MostBeforePoint;
    const int Point = IsPlain ? Number.Exponent : 1;
    for (int I = 0; I < Point; ++I)
      add(I < Number.Count ? Number.Digits[I] : '0');
    add('.');
    for (int I = Point; I < Number.Count; ++I)
      add(Number.Digits[I]);
    if (IsPlain)
      return;
    add(Number.Exponent > 0 ? "E+" : "E");
    addNumber(Number.Exponent - 1, 2);
  }
};

class Statement {
public:
  /// No blank parts two character items, and they may go on in the next line.
  [[gnu::noinline]] void add(const char *Item, uint64_t Length, bool IsCharacter) {
    const bool IsJoined = IsCharacter && LastWasCharacter && Line.Length;
    LastWasCharacter = IsCharacter;
    if (Line.Length && Line.Length + !IsJoined + (IsCharacter ? 1 : Length) > LineLength)
      endLine();
    if (!IsJoined || !Line.Length)
      Line.add(' ');
    for (uint64_t I = 0; I < Length; ++I) {
      if (Line.Length == LineLength) {
        endLine();
        Line.add(' ');
      }
      Line.add(Item[I]);
    }
  }

  /// Says whether it knows the type.
  [[gnu::noinline]] bool add(TypeCode Type, const void *Element, uint64_t Bytes) {
    using enum TypeCode;
    if (Type == Character) {
      add(static_cast<const char *>(Element), Bytes, /*IsCharacter=*/true);
      return true;
    }
    Text Item;
    const bool IsComplex = Type == FloatComplex || Type == DoubleComplex;
    if (Type >= FirstInteger && Type <= LastInteger) {
      Item.addNumber(integerAt(Element, Bytes));
    } else if (Type == Bool || (Type >= FirstLogical && Type <= LastLogical)) {
      Item.add(integerAt(Element, Bytes) ? 'T' : 'F');
    } else if (IsComplex || Type == Float || Type == Double) {
      for (int Part = 0; Part <= IsComplex; ++Part) {
        Item.add(!IsComplex ? "" : Part ? "," : "(");
        if (Type == Float || Type == FloatComplex)
          Item.addReal<float, uint32_t>(static_cast<const float *>(Element)[Part]);
        else
          Item.addReal<double, uint64_t>(static_cast<const double *>(Element)[Part]);
      }
      Item.add(IsComplex ? ")" : "");
    } else {
      return false;
    }
    add(Item.Letters, Item.Length, /*IsCharacter=*/false);
    return true;
  }

  void endLine() {
    Line.Letters[Line.Length] = '\0';
    device::print("%s\n", Line.Letters);
    Line.Length = 0;
  }

private:
  static int64_t integerAt(const void *Element, uint64_t Bytes) {
    return Bytes == 1   ? *static_cast<const int8_t *>(Element)
           : Bytes == 2 ? *static_cast<const int16_t *>(Element)
           : Bytes == 4 ? *static_cast<const int32_t *>(Element)
                        : *static_cast<const int64_t *>(Element);
  }

  Text Line;
  bool LastWasCharacter = false;
};

template <typename T> bool addScalar(Statement &Out, TypeCode Type, T Value) {
  return Out.add(Type, &Value, sizeof(T));
}

template <typename Real> struct Pair {
  Real Re, Im;
};

} // namespace

#define FERRY_OUTPUT(Name, Type, T)                                                                \
  bool FERRY_FORTRAN(ioOutput##Name)(Statement & Out, T Value) {                                   \
    return addScalar(Out, TypeCode::Type, Value);                                                  \
  }

extern "C" {

Statement *FERRY_FORTRAN(ioBeginExternalListOutput)(int Unit, const char *File, int Line) {
  constexpr int Errors = 0, Output = 6;
  if (Unit != Errors && Unit != Output)
    device::fail("%s:%lld: error: a kernel writes to unit %lld; it has only the standard output\n",
                 File, Line, Unit);
  auto *Out = reinterpret_cast<Statement *>(allocate(sizeof(Statement)));
  *Out = {};
  return Out;
}

int FERRY_FORTRAN(ioEndIoStatement)(Statement *Out) {
  Out->endLine();
  release(Out);
  return 0;
}

FERRY_OUTPUT(Integer8, FirstInteger, int8_t)
FERRY_OUTPUT(Integer16, FirstInteger, int16_t)
FERRY_OUTPUT(Integer32, FirstInteger, int32_t)
FERRY_OUTPUT(Integer64, FirstInteger, int64_t)
FERRY_OUTPUT(Logical, Bool, bool)
FERRY_OUTPUT(Real32, Float, float)
FERRY_OUTPUT(Real64, Double, double)

bool FERRY_FORTRAN(ioOutputComplex32)(Statement &Out, float Re, float Im) {
  return addScalar(Out, TypeCode::FloatComplex, Pair<float>{Re, Im});
}
bool FERRY_FORTRAN(ioOutputComplex64)(Statement &Out, double Re, double Im) {
  return addScalar(Out, TypeCode::DoubleComplex, Pair<double>{Re, Im});
}
bool FERRY_FORTRAN(ioOutputAscii)(Statement &Out, const char *Letters, size_t Length) {
  return Out.add(TypeCode::Character, Letters, Length);
}
bool FERRY_FORTRAN(ioOutputDescriptor)(Statement &Out, const Descriptor &Item) {
  for (int64_t I = 0; I < Item.elements(); ++I)
    if (!Out.add(Item.Type, Item.element(I), Item.ElementBytes))
      device::fail("ferry: error: a kernel prints a kind that GPUs do not have\n");
  return true;
}

} // extern "C"

} // namespace ferry::fortran
