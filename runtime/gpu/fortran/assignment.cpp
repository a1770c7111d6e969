// The assignments that flang does not write as loops.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/fortran/descriptor.h"

namespace ferry::fortran {
namespace {

struct Span {
  const char *First, *End;
};

Span spanOf(const Descriptor &Variable) {
  Span Reach{Variable.Base, Variable.Base + Variable.ElementBytes};
  for (int D = 0; D < Variable.Rank; ++D) {
    const int64_t Length = (Variable.Axes[D].Extent - 1) * Variable.Axes[D].Stride;
    (Length < 0 ? Reach.First : Reach.End) += Length;
  }
  return Reach;
}

bool overlap(const Descriptor &A, const Descriptor &B) {
  const Span Left = spanOf(A), Right = spanOf(B);
  return Left.First < Right.End && Right.First < Left.End;
}

bool conform(const Descriptor &To, const Descriptor &From) {
  for (int D = 0; D < From.Rank; ++D)
    if (To.Axes[D].Extent != From.Axes[D].Extent)
      return false;
  return true;
}

/// A longer character variable is filled up with blanks.
void copyElement(char *To, uint64_t ToBytes, const char *From, uint64_t FromBytes) {
  if (ToBytes == FromBytes && (ToBytes | uintptr_t(To) | uintptr_t(From)) % 4 == 0) {
    using Word [[gnu::may_alias]] = uint32_t;
    for (uint64_t I = 0; I < ToBytes / 4; ++I)
      reinterpret_cast<Word *>(To)[I] = reinterpret_cast<const Word *>(From)[I];
    return;
  }
  for (uint64_t I = 0; I < ToBytes; ++I)
    To[I] = I < FromBytes ? From[I] : ' ';
}

/// \p IsNew says that \p To holds no value yet. Without a \p Type, components are not copied.
void copyElements(Descriptor &To, const Descriptor &From, bool IsNew, const DerivedType *Type,
                  bool KeepsLength) {
  if (From.Rank && From.Rank != To.Rank)
    device::fail("ferry: error: a kernel assigns an array to one of another rank\n");
  const bool Fits =
      To.Base && conform(To, From) && (KeepsLength || To.ElementBytes == From.ElementBytes);
  const bool Reallocates = To.Attribute == Descriptor::IsAllocatable && !Fits;
  if (!Reallocates && !conform(To, From) && To.elements() != From.elements())
    device::fail("ferry: error: a kernel assigns an array of %lld elements to one of %lld\n",
                 From.elements(), To.elements());

  // The value is put aside first if changing the variable could change it.
  const int64_t Given = From.elements();
  const uint64_t Bytes = From.ElementBytes;
  char *Aside = nullptr;
  if (Given && To.Base && !IsNew && (Type || overlap(To, From))) {
    Aside = allocate(Given * Bytes);
    for (int64_t I = 0; I < Given; ++I) {
      copyElement(Aside + I * Bytes, Bytes, From.element(I), Bytes);
      if (Type)
        detach(Aside + I * Bytes, *Type);
    }
  }
  char *Old = Reallocates ? To.Base : nullptr;
  if (To.Base && !IsNew)
    destroyElements(To, Type);
  if (Reallocates) {
    for (int D = 0; D < From.Rank; ++D)
      To.Axes[D] = From.Axes[D];
    if (!KeepsLength)
      To.ElementBytes = Bytes;
    To.packStrides();
    To.Base = allocate(To.bytes());
  }
  const bool Repeats = !From.Rank && To.Rank;
  for (int64_t I = 0, Count = To.elements(); I < Count; ++I) {
    char *Element = To.element(I);
    copyElement(Element, To.ElementBytes,
                Aside ? Aside + (Repeats ? 0 : I) * Bytes : From.element(I), Bytes);
    if (Type && (!Aside || Repeats))
      detach(Element, *Type);
  }
  if (Aside && Type && Repeats)
    destroy(Aside, *Type);
  release(Aside);
  release(Old);
}

/// Null if copying its bytes copies an object.
const DerivedType *deepTypeOf(const Descriptor &Variable) {
  const DerivedType *Type = Variable.derived();
  if (Type && !Type->HasNoDefinedAssignment)
    device::fail("ferry: error: a kernel cannot assign an object whose component has a defined "
                 "assignment; assign its components\n");
  return Type && !Type->NeedsNoDestruction ? Type : nullptr;
}

} // namespace

void assign(Descriptor &To, const Descriptor &From, bool IsNew) {
  copyElements(To, From, IsNew, deepTypeOf(From),
               /*KeepsLength=*/To.Attribute != Descriptor::IsAllocatable);
}

extern "C" {

void FERRY_FORTRAN(Assign)(Descriptor &To, const Descriptor &From, const char *, int) {
  assign(To, From, /*IsNew=*/false);
}
void FERRY_FORTRAN(AssignTemporary)(Descriptor &To, const Descriptor &From, const char *, int) {
  assign(To, From, /*IsNew=*/true);
}
void FERRY_FORTRAN(AssignExplicitLengthCharacter)(Descriptor &To, const Descriptor &From,
                                                  const char *, int) {
  copyElements(To, From, /*IsNew=*/false, nullptr, /*KeepsLength=*/true);
}

// The contiguous copy of an argument shares its components with the original.

void FERRY_FORTRAN(ShallowCopyDirect)(Descriptor &To, const Descriptor &From, const char *, int) {
  for (int64_t I = 0, Count = From.elements(); I < Count; ++I)
    copyElement(To.element(I), To.ElementBytes, From.element(I), From.ElementBytes);
}
void FERRY_FORTRAN(CopyInAssign)(Descriptor &Copy, const Descriptor &Argument, const char *, int) {
  Copy.Attribute = Descriptor::IsAllocatable;
  Copy.Extra = Argument.Extra;
  Copy.describe(Argument);
  Copy.packStrides();
  Copy.Base = allocate(Copy.bytes());
  FERRY_FORTRAN(ShallowCopyDirect)(Copy, Argument, nullptr, 0);
}
void FERRY_FORTRAN(CopyOutAssign)(Descriptor *Argument, Descriptor &Copy, const char *, int) {
  if (Argument)
    FERRY_FORTRAN(ShallowCopyDirect)(*Argument, Copy, nullptr, 0);
  release(Copy.Base);
}

// For `copyprivate`. Until then, \p Offered describes \p Own itself.
void __ferry_fortran_offer(Descriptor &Offered, const Descriptor &Own) {
  Offered.packStrides();
  Offered.Base = allocate(Offered.bytes());
  FERRY_FORTRAN(ShallowCopyDirect)(Offered, Own, nullptr, 0);
}
void __ferry_fortran_withdraw(const Descriptor &Offered, const Descriptor &Own) {
  if (Offered.Base != Own.Base)
    release(Offered.Base);
}

} // extern "C"

} // namespace ferry::fortran
