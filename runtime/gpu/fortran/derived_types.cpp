// Default values and allocatable components.
//
// A function that calls itself would give each kernel that uses it a stack without a bound. So each
// level of nesting has an instance of its own.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/fortran/descriptor.h"

namespace ferry::fortran {
namespace {

constexpr int MostLevels = 4;
enum class Task : uint8_t { Initialize, Destroy, Detach };
enum Category : uint8_t { Integer, Unsigned, Real, Complex, Character, Logical };

int64_t elementsOf(const Component &Part) {
  int64_t Count = 1;
  for (size_t D = 0; D < Part.Rank; ++D) {
    const int64_t Extent =
        Part.Bounds.First[2 * D + 1].Number - Part.Bounds.First[2 * D].Number + 1;
    Count *= Extent > 0 ? Extent : 0;
  }
  return Count;
}

uint64_t elementBytesOf(const Component &Part) {
  if (Part.Derived.First)
    return Part.Derived.First->Bytes;
  return Part.Kind * (Part.Category == Character ? Part.Length.Number
                      : Part.Category == Complex ? 2
                                                 : 1);
}

TypeCode codeOf(const Component &Part) {
  const int Size = __builtin_ctz(Part.Kind | 16);
  switch (Part.Category) {
  case Integer:
  case Unsigned:
    return TypeCode(int(TypeCode::FirstInteger) + Size);
  case Real:
    return Part.Kind == 4 ? TypeCode::Float : TypeCode::Double;
  case Complex:
    return Part.Kind == 4 ? TypeCode::FloatComplex : TypeCode::DoubleComplex;
  case Character:
    return TypeCode::Character;
  case Logical:
    return Size ? TypeCode(int(TypeCode::FirstLogical) + Size - 1) : TypeCode::Bool;
  default:
    return TypeCode::Derived;
  }
}

void describeUnallocated(Descriptor &Held, const Component &Part) {
  constexpr int32_t Version = 20240719;
  Held.Base = nullptr;
  Held.ElementBytes = elementBytesOf(Part);
  Held.Version = Version;
  Held.Rank = Part.Rank;
  Held.Type = codeOf(Part);
  Held.Attribute =
      Part.Is == Component::Genre::Pointer ? Descriptor::IsPointer : Descriptor::IsAllocatable;
  Held.Extra = Held.Type == TypeCode::Derived ? Descriptor::HasType : 0;
  for (int D = 0; D < Held.Rank; ++D)
    Held.Axes[D] = {1, 0, 0};
  Held.setDerived(Part.Derived.First);
}

template <int Level> void visit(Task What, char *Object, const DerivedType &Type);

template <int Level>
void visitEach(Task What, char *First, int64_t Count, const DerivedType *Type) {
  if (!Type || (What == Task::Initialize ? Type->NeedsNoInitialization : Type->NeedsNoDestruction))
    return;
  if constexpr (Level == MostLevels)
    device::fail("ferry: error: a kernel makes, copies or frees derived types that are nested more "
                 "than %llu deep; do that on the host\n",
                 MostLevels);
  else
    for (int64_t I = 0; I < Count; ++I)
      visit<Level + 1>(What, First + I * Type->Bytes, *Type);
}

template <int Level>
[[gnu::noinline]] void visit(Task What, char *Object, const DerivedType &Type) {
  if (What == Task::Destroy && !Type.NeedsNoFinalization)
    device::fail("ferry: error: a kernel cannot call a final procedure; keep objects of that type "
                 "out of its local variables and assignments\n");
  for (const Component &Part : Type.Components) {
    char *Place = Object + Part.Offset;
    auto &Held = *reinterpret_cast<Descriptor *>(Place);
    if (Part.Is == Component::Genre::Data) {
      if (What == Task::Initialize && Part.InitialValue)
        __builtin_memcpy(Place, Part.InitialValue, elementsOf(Part) * elementBytesOf(Part));
      else
        visitEach<Level>(What, Place, elementsOf(Part), Part.Derived.First);
    } else if (What == Task::Initialize) {
      describeUnallocated(Held, Part);
    } else if (Part.Is == Component::Genre::Allocatable && Held.Base) {
      if (What == Task::Detach)
        Held.Base =
            static_cast<char *>(__builtin_memcpy(allocate(Held.bytes()), Held.Base, Held.bytes()));
      visitEach<Level>(What, Held.Base, Held.elements(), Held.derived());
      if (What == Task::Destroy) {
        release(Held.Base);
        Held.Base = nullptr;
      }
    }
  }
}

} // namespace

void initializeElements(const Descriptor &Variable) {
  if (const DerivedType *Type = Variable.derived())
    for (int64_t I = 0; I < Variable.elements(); ++I)
      visitEach<0>(Task::Initialize, Variable.element(I), 1, Type);
}

void destroyElements(const Descriptor &Variable, const DerivedType *Type) {
  for (int64_t I = 0; Type && I < Variable.elements(); ++I)
    destroy(Variable.element(I), *Type);
}

void destroy(char *Object, const DerivedType &Type) {
  visitEach<0>(Task::Destroy, Object, 1, &Type);
}
void detach(char *Object, const DerivedType &Type) { visitEach<0>(Task::Detach, Object, 1, &Type); }

extern "C" {

void FERRY_FORTRAN(Initialize)(const Descriptor &Variable, const char *, int) {
  initializeElements(Variable);
}

void FERRY_FORTRAN(Destroy)(const Descriptor &Variable) {
  destroyElements(Variable, Variable.derived());
}
void FERRY_FORTRAN(DestroyWithoutFinalization)(const Descriptor &Variable) {
  FERRY_FORTRAN(Destroy)(Variable);
}

/// For a private copy: its components are allocated where those of \p Original are.
void FERRY_FORTRAN(InitializeClone)(Descriptor &Copy, const Descriptor &Original, const char *,
                                    int) {
  assign(Copy, Original, /*IsNew=*/true);
}

} // extern "C"

} // namespace ferry::fortran
