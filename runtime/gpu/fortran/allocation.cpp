// Allocatable variables and pointers. Their storage is the device's heap.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/fortran/descriptor.h"
#include "runtime/gpu/libc/libc.h"

namespace ferry::fortran {
namespace {

/// The values of `stat=` that flang's own library gives.
enum Status : uint8_t { Done = 0, NotAllocated = 11, AlreadyAllocated = 12, HeapIsFull = 19 };

struct Statement {
  bool HasStatus;
  const char *File;
  int Line;

  int fail(Status Why, const char *Text) const {
    if (!HasStatus)
      device::fail("%s:%lld: error: %s\n", File ? File : "a kernel", Line, Text);
    return Why;
  }
};

int allocateFor(Descriptor &Variable, const Descriptor *Source, Statement At) {
  if (Variable.Base && Variable.Attribute == Descriptor::IsAllocatable)
    return At.fail(AlreadyAllocated, "the variable is allocated already");
  Variable.packStrides();
  Variable.Base = static_cast<char *>(malloc(Variable.bytes() ? Variable.bytes() : 1));
  if (!Variable.Base)
    return At.fail(HeapIsFull, "the device's heap is full; raise LIBOMPTARGET_HEAP_SIZE");
  if (Source) {
    const uint8_t Attribute = Variable.Attribute;
    Variable.Attribute = 0;
    assign(Variable, *Source, /*IsNew=*/true);
    Variable.Attribute = Attribute;
  } else {
    initializeElements(Variable);
  }
  return Done;
}

int deallocate(Descriptor &Variable, Statement At) {
  if (!Variable.Base)
    return At.fail(NotAllocated, "the variable is not allocated");
  destroyElements(Variable, Variable.derived());
  release(Variable.Base);
  Variable.Base = nullptr;
  return Done;
}

void setBounds(Descriptor &Variable, int Dimension, int64_t Lower, int64_t Upper) {
  if (!Variable.Base || Variable.Attribute == Descriptor::IsPointer)
    Variable.Axes[Dimension] = {Upper < Lower ? 1 : Lower, Upper < Lower ? 0 : Upper - Lower + 1,
                                0};
}

void applyMold(Descriptor &Variable, const Descriptor &Mold) {
  if (Variable.Base && Variable.Attribute == Descriptor::IsAllocatable)
    return;
  if (Variable.Type != TypeCode::Character || !Variable.ElementBytes)
    Variable.ElementBytes = Mold.ElementBytes;
  Variable.setDerived(Mold.derived());
  for (int D = 0; D < Mold.Rank; ++D)
    Variable.Axes[D] = Mold.Axes[D];
}

} // namespace

char *allocate(uint64_t Bytes) {
  void *Block = malloc(Bytes ? Bytes : 1);
  if (!Block)
    device::fail("ferry: error: the device's heap has no room for a Fortran array of %llu bytes; "
                 "raise LIBOMPTARGET_HEAP_SIZE, or give the array a constant size\n",
                 Bytes);
  return static_cast<char *>(Block);
}

void release(void *Block) {
  if (!gpu::isOnStack(Block))
    free(Block);
}

#define FERRY_STATUS bool HasStatus, const Descriptor *, const char *File, int Line
#define FERRY_ALLOCATION(Kind)                                                                     \
  void FERRY_FORTRAN(Kind##SetBounds)(Descriptor & Variable, int Dimension, int64_t Lower,         \
                                      int64_t Upper) {                                             \
    setBounds(Variable, Dimension, Lower, Upper);                                                  \
  }                                                                                                \
  void FERRY_FORTRAN(Kind##ApplyMold)(Descriptor & Variable, const Descriptor &Mold, int) {        \
    applyMold(Variable, Mold);                                                                     \
  }                                                                                                \
  int FERRY_FORTRAN(Kind##AllocateSource)(Descriptor & Variable, const Descriptor &Source,         \
                                          FERRY_STATUS) {                                          \
    return allocateFor(Variable, &Source, {HasStatus, File, Line});                                \
  }                                                                                                \
  int FERRY_FORTRAN(Kind##Deallocate)(Descriptor & Variable, FERRY_STATUS) {                       \
    return deallocate(Variable, {HasStatus, File, Line});                                          \
  }

extern "C" {

/// For the arrays that flang and its plugin make.
void *__ferry_fortran_allocate(uint64_t Bytes) { return allocate(Bytes); }
void __ferry_fortran_free(void *Block) { release(Block); }

FERRY_ALLOCATION(Allocatable)
FERRY_ALLOCATION(Pointer)

int FERRY_FORTRAN(AllocatableAllocate)(Descriptor &Variable, void *, FERRY_STATUS, void *) {
  return allocateFor(Variable, nullptr, {HasStatus, File, Line});
}
int FERRY_FORTRAN(PointerAllocate)(Descriptor &Variable, FERRY_STATUS, void *) {
  return allocateFor(Variable, nullptr, {HasStatus, File, Line});
}

void FERRY_FORTRAN(AllocatableInitCharacterForAllocate)(Descriptor &Variable, int64_t Length,
                                                        int Kind, int, int) {
  if (!Variable.Base)
    Variable.ElementBytes = Length * Kind;
}

int FERRY_FORTRAN(MoveAlloc)(Descriptor &To, Descriptor &From, const DerivedType *, FERRY_STATUS) {
  if (To.Base && &To != &From)
    deallocate(To, {HasStatus, File, Line});
  To.describe(From);
  From.Base = nullptr;
  return Done;
}

bool FERRY_FORTRAN(PointerIsAssociatedWith)(const Descriptor &Pointer, const Descriptor *Target) {
  if (!Target)
    return Pointer.Base;
  if (!Pointer.Base || Pointer.Base != Target->Base || Pointer.Rank != Target->Rank ||
      Pointer.ElementBytes != Target->ElementBytes || !Target->bytes())
    return false;
  for (int D = 0; D < Pointer.Rank; ++D)
    if (const Descriptor::Axis Own = Pointer.Axes[D], Other = Target->Axes[D];
        Own.Extent != Other.Extent || (Own.Extent > 1 && Own.Stride != Other.Stride))
      return false;
  return true;
}

} // extern "C"

} // namespace ferry::fortran
