// Flang's descriptors of variables and of derived types, and what the library does with any of
// them.
#pragma once

#include "runtime/gpu/gpu.h"

/// A function of flang's library.
#define FERRY_FORTRAN(Name) _FortranA##Name

namespace ferry::fortran {

struct DerivedType;

/// The codes of ISO_Fortran_binding.h. A logical has that of a C `bool` or of a "least" integer.
enum class TypeCode : int8_t {
  FirstInteger = 7,
  LastInteger = 10,
  FirstLogical = 13,
  LastLogical = 15,
  Float = 27,
  Double = 28,
  FloatComplex = 34,
  DoubleComplex = 35,
  Bool = 39,
  Character = 40,
  Derived = 42
};

/// It ends after Rank axes, and then the address of the derived type if Extra says so.
struct Descriptor {
  enum : uint8_t { IsPointer = 1, IsAllocatable = 2, HasType = 1 };
  struct Axis {
    int64_t Lower, Extent, Stride;
  };

  char *Base;
  uint64_t ElementBytes;
  int32_t Version;
  uint8_t Rank;
  TypeCode Type;
  uint8_t Attribute, Extra;
  Axis Axes[];

  const DerivedType *derived() const {
    return Extra & HasType ? *reinterpret_cast<const DerivedType *const *>(&Axes[Rank]) : nullptr;
  }
  void setDerived(const DerivedType *Own) {
    if (Extra & HasType)
      *reinterpret_cast<const DerivedType **>(&Axes[Rank]) = Own;
  }

  int64_t elements() const {
    int64_t Count = 1;
    for (int D = 0; D < Rank; ++D)
      Count *= Axes[D].Extent;
    return Count;
  }
  uint64_t bytes() const { return elements() * ElementBytes; }

  /// \p Number counts from 0, in array element order. A scalar is all of its elements.
  char *element(int64_t Number) const {
    char *Found = Base;
    for (int D = 0; D + 1 < Rank; ++D) {
      Found += Number % Axes[D].Extent * Axes[D].Stride;
      Number /= Axes[D].Extent;
    }
    return Rank ? Found + Number * Axes[Rank - 1].Stride : Found;
  }

  bool isContiguous(int Dimensions) const {
    auto Expected = int64_t(ElementBytes);
    bool Fits = true;
    for (int D = 0; D < Dimensions; ++D) {
      Fits &= Axes[D].Extent == 1 || Axes[D].Stride == Expected;
      Expected *= Axes[D].Extent;
    }
    return Fits || !Expected;
  }

  void packStrides() {
    auto Stride = int64_t(ElementBytes);
    for (int D = 0; D < Rank; Stride *= Axes[D++].Extent)
      Axes[D].Stride = Stride;
  }

  /// Copies all but Attribute and Extra. This has room for as many axes.
  void describe(const Descriptor &Model) {
    Base = Model.Base;
    ElementBytes = Model.ElementBytes;
    Version = Model.Version;
    Rank = Model.Rank;
    Type = Model.Type;
    for (int D = 0; D < Rank; ++D)
      Axes[D] = Model.Axes[D];
    setDerived(Model.derived());
  }
};

/// A pointer member of flang's tables: a descriptor of \p Rank, with \p More words after its axes.
template <typename T, int Rank, int More> struct Table {
  const T *First;
  uint64_t Rest[2 + 3 * Rank + More];

  const T *begin() const { return First; }
  const T *end() const { return First ? First + Rest[3] : First; }
};

struct Component {
  enum class Genre : uint8_t { Data = 1, Pointer, Allocatable };
  struct Value {
    uint64_t Genre;
    int64_t Number;
  };

  Table<char, 0, 0> Name;
  Genre Is;
  uint8_t Category, Kind, Rank;
  uint64_t Offset;
  Value Length;
  Table<DerivedType, 0, 2> Derived;
  Table<Value, 1, 2> LengthParameters;
  /// The lower and the upper one of each dimension.
  Table<Value, 2, 2> Bounds;
  const char *InitialValue;
};

struct DerivedType {
  Table<char, 1, 2> Bindings;
  Table<char, 0, 0> Name;
  uint64_t Bytes;
  Table<DerivedType, 0, 2> Uninstantiated;
  Table<int64_t, 1, 0> KindParameters;
  Table<int8_t, 1, 0> LengthKinds;
  Table<Component, 1, 2> Components;
  Table<char, 1, 2> Procedures, SpecialBindings;
  uint32_t SpecialSet;
  bool HasParent, NeedsNoInitialization, NeedsNoDestruction, NeedsNoFinalization,
      HasNoDefinedAssignment;
};

/// Gives each element its default value, if its type is a derived one.
void initializeElements(const Descriptor &Variable);
/// Calls destroy on each, unless \p Type is null.
void destroyElements(const Descriptor &Variable, const DerivedType *Type);

/// Frees an object's allocatable components.
void destroy(char *Object, const DerivedType &Type);
/// Gives a copy of an object's bytes allocatable components of its own.
void detach(char *Object, const DerivedType &Type);

/// Stops the kernel if the heap is full.
char *allocate(uint64_t Bytes);
/// A small private allocatable starts out on the stack, which this leaves alone.
void release(void *Block);

void assign(Descriptor &To, const Descriptor &From, bool IsNew);

} // namespace ferry::fortran
