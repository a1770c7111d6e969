#include "runtime/abi/map_arguments.h"

#include "support/errors.h"

namespace ferry::abi {
namespace {

using namespace map_type;

uintptr_t address(const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); }

/// The handle that a mapper function pushes its components to.
struct MapperCall {
  Construct &Into;
  const MapItem &Original;
  int64_t Pushed = 0;
};
using MapperFunction = void (*)(MapperCall *, uintptr_t Base, uintptr_t Begin, size_t Bytes,
                                uint64_t Type, const char *Name);

void addComponents(const MapItem &Item, void *Mapper, Construct &Into) {
  MapperCall Call{Into, Item};
  reinterpret_cast<MapperFunction>(Mapper)(&Call, Item.Base, Item.Begin, Item.Bytes, Item.Type,
                                           Item.Name.Encoded);
}

void addThroughMapper(MapItem Item, void *Mapper, Construct &Into) {
  addComponents(Item, Mapper, Into);
  // The kernel's parameter still comes from the item itself.
  Item.Type &= KernelParameter | ReturnsAddress | PointerAndObject | MemberOf;
  Item.LookUpOnly = true;
  Into.add(Item);
}

/// Outermost first. The last is {0, 1, the size of an element}.
struct Dimension {
  uint64_t Offset, Count, StrideBytes;
};

void addRuns(MapItem Run, std::span<const Dimension> Dimensions, void *Mapper, Construct &Into) {
  auto Add = [&] { Mapper ? addComponents(Run, Mapper, Into) : Into.add(Run); };
  const Dimension &Outer = Dimensions.front();
  bool Innermost = Dimensions.size() == 1;
  // The stride includes the step, which the offset must not be multiplied by. Clang leaves the
  // two inseparable in every dimension but the innermost.
  Run.Begin += Outer.Offset * (Innermost ? Run.Bytes : Outer.StrideBytes);
  if (Innermost && Outer.StrideBytes == Run.Bytes) {
    Run.Bytes *= Outer.Count;
    return Add();
  }
  for (uint64_t Index = 0; Index < Outer.Count; ++Index, Run.Begin += Outer.StrideBytes) {
    if (Innermost)
      Add();
    else
      addRuns(Run, Dimensions.subspan(1), Mapper, Into);
  }
}

/// The index of the record that describes an element. Clang passes as \p Size the number of
/// records or, if the innermost count is a variable, that many elements' bytes.
size_t findElementRecord(const Dimension *Dimensions, size_t Size) {
  constexpr size_t MostDimensions = 16;
  for (size_t Index = 1; Index <= MostDimensions; ++Index) {
    const Dimension &Record = Dimensions[Index];
    if (Record.Offset == 0 && Record.Count == 1 &&
        (Size == Index + 1 || Size == Dimensions[Index - 1].Count * Record.StrideBytes))
      return Index;
  }
  fatal(failure("a strided section is not in clang 22's format, or has more than {} dimensions; "
                "update contiguous sections instead",
                MostDimensions));
}

void addStrided(MapItem Item, const MapArguments &Maps, Construct &Into) {
  const auto *Dimensions = reinterpret_cast<const Dimension *>(Item.Begin);
  size_t Last = findElementRecord(Dimensions, Item.Bytes);
  Item.Bytes = Dimensions[Last].StrideBytes;
  Item.Begin = Item.objectBase();
  if (uint64_t Parent = Item.Type >> 48; Parent && !Item.has(PointerAndObject)) {
    // For a member array the base is the struct's, and the parent begins at the first element.
    Item.Begin = address(Maps.Begins[Parent - 1]);
    for (size_t Index = 0; Index < Last; ++Index)
      Item.Begin -= Dimensions[Index].Offset *
                    (Index + 1 == Last ? Item.Bytes : Dimensions[Index].StrideBytes);
  }
  Item.Base = Item.Begin;
  Item.Type &= To | From | Present;
  addRuns(Item, {Dimensions, Last}, Maps.Mappers ? Maps.Mappers[Item.Argument] : nullptr, Into);
}

void addWhole(const MapItem &Item, const MapArguments &Maps, Construct &Into) {
  if (Maps.Mappers && Maps.Mappers[Item.Argument] && Item.isMapped()) [[unlikely]]
    addThroughMapper(Item, Maps.Mappers[Item.Argument], Into);
  else
    Into.add(Item);
}

/// For a member that is a reference, clang passes the struct's address where the member's belongs.
/// If \p Item is one, adds it for each member that refers to it, and returns true.
bool addReferenceMember(MapItem Item, const MapArguments &Maps, Construct &Into) {
  size_t Parent = (Item.Type >> 48) - 1;
  if (!Item.Bytes || Parent >= Item.Argument || Item.Base != address(Maps.Bases[Parent]))
    return false;
  constexpr size_t Step = sizeof(void *);
  uintptr_t First = address(Maps.Begins[Parent]), End = First + Maps.Sizes[Parent];
  if (Item.Base == First && Item.objectBase() == Item.Begin)
    return false;
  bool Found = false;
  for (Item.Base = (First + Step - 1) / Step * Step; Item.Base + Step <= End; Item.Base += Step)
    if (Item.objectBase() == Item.Begin) {
      addWhole(Item, Maps, Into);
      Found = true;
    }
  return Found;
}

} // namespace

void ClangItems::addTo(Construct &Into) const {
  for (uint32_t Index = 0; Index < Count; ++Index) {
    MapItem Item{address(Maps.Bases[Index]),
                 address(Maps.Begins[Index]),
                 static_cast<size_t>(Maps.Sizes[Index]),
                 Maps.Types[Index],
                 {Maps.Names ? Maps.Names[Index] : nullptr},
                 Index};
    // For a lambda's `this`, clang passes where the lambda keeps the pointer, and not its value.
    if (Item.isCapture() && Item.Begin == Item.Base) [[unlikely]]
      Item.Begin = Item.objectBase();
    if (Item.has(Strided)) [[unlikely]]
      addStrided(Item, Maps, Into);
    else if (!Item.has(PointerAndObject) || Item.has(Literal) ||
             !addReferenceMember(Item, Maps, Into))
      addWhole(Item, Maps, Into);
  }
}

FERRY_EXPORT int64_t __tgt_mapper_num_components(MapperCall *Call) { return Call->Pushed; }

FERRY_EXPORT void __tgt_push_mapper_component(MapperCall *Call, void *Base, void *Begin,
                                              int64_t Bytes, uint64_t Type, const char *Name) {
  ++Call->Pushed;
  // A mapper passes only the direction down to its components.
  Type |= Call->Original.Type & (Always | Delete | Hold | Close);
  // An empty section has no storage that could be present.
  if (Bytes)
    Type |= Call->Original.Type & Present;
  Type &= ~(KernelParameter | ReturnsAddress);
  Call->Into.add({address(Base),
                  address(Begin),
                  static_cast<size_t>(Bytes),
                  Type,
                  {Name ? Name : Call->Original.Name.Encoded},
                  Call->Original.Argument});
}

} // namespace ferry::abi
