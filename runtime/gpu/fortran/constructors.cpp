// Array constructors whose values flang does not store itself.
#include "runtime/gpu/fortran/descriptor.h"

namespace ferry::fortran {
namespace {

/// Flang's code has room for it on the stack.
struct Constructor {
  /// It has its storage and its final extent, or else grows.
  Descriptor *Result;
  int64_t Filled, Capacity;
  bool TakesLength;

  void append(const char *Value, uint64_t Bytes) {
    const uint64_t Own = Result->ElementBytes;
    if (Filled == Capacity) {
      Capacity = 2 * Capacity + 4;
      char *Larger = allocate(Capacity * Own);
      __builtin_memcpy(Larger, Result->Base, Filled * Own);
      release(Result->Base);
      Result->Base = Larger;
    }
    char *Element = Result->Base + Filled++ * Own;
    for (uint64_t I = 0; I < Own; ++I)
      Element[I] = I < Bytes ? Value[I] : ' ';
    if (const DerivedType *Type = Result->derived())
      detach(Element, *Type);
    if (Result->Axes[0].Extent < Filled)
      Result->Axes[0] = {1, Filled, int64_t(Own)};
  }
};

} // namespace

extern "C" {

void FERRY_FORTRAN(InitArrayConstructorVector)(Constructor &Made, Descriptor &Result,
                                               bool TakesLength, const char *, int) {
  Made = {&Result, 0, Result.Base ? Result.Axes[0].Extent : 0, TakesLength};
  if (!Result.Base)
    Result.Axes[0] = {1, 0, int64_t(Result.ElementBytes)};
}

void FERRY_FORTRAN(PushArrayConstructorValue)(Constructor &Made, const Descriptor &Values) {
  if (Made.TakesLength && !Made.Filled)
    Made.Result->ElementBytes = Values.ElementBytes;
  for (int64_t I = 0; I < Values.elements(); ++I)
    Made.append(Values.element(I), Values.ElementBytes);
}

void FERRY_FORTRAN(PushArrayConstructorSimpleScalar)(Constructor &Made, const char *Value) {
  Made.append(Value, Made.Result->ElementBytes);
}

} // extern "C"

} // namespace ferry::fortran
