#include "runtime/abi/map_arguments.h"

#include "runtime/abi/hulls.h"
#include "runtime/abi/mappers.h"
#include "runtime/abi/strided_descriptors.h"
#include "support/errors.h"

namespace ferry::abi {
namespace {

using namespace map_type;

uintptr_t address(const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); }

void *mapperOf(const MapArguments &Maps, const MapItem &Item) {
  return Maps.Mappers ? Maps.Mappers[Item.Argument] : nullptr;
}

/// Null if \p Item carries none, or clang's own item is right.
SectionList *listOf(const MapItem &Item) {
  return Item.Base == SectionListMark && !Item.has(Literal)
             ? reinterpret_cast<SectionList *>(Item.Begin)
             : nullptr;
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
      addItem(Item, mapperOf(Maps, Item), Into);
      Found = true;
    }
  return Found;
}

} // namespace

ClangItems::~ClangItems() {
  for (uint32_t Index = 0; HasLists && Index < Count; ++Index)
    if (SectionList *List = listOf(itemAt(Index)))
      List->release();
}

MapItem ClangItems::itemAt(uint32_t Index) const {
  return {address(Maps.Bases[Index]),
          address(Maps.Begins[Index]),
          static_cast<size_t>(Maps.Sizes[Index]),
          Maps.Types[Index],
          {Maps.Names ? Maps.Names[Index] : nullptr},
          Index};
}

void ClangItems::addPlain(MapItem Item, Construct &Into) const {
  // For a lambda's `this`, clang passes where the lambda keeps the pointer, and not its value.
  if (Item.isCapture() && Item.Begin == Item.Base) [[unlikely]]
    Item.Begin = Item.objectBase();
  if (Item.has(Strided)) [[unlikely]] {
    Expected<Section> Read = readDescriptor(Maps, Count, Item.Argument);
    if (!Read)
      fatal(failure("clang has not said which elements the update of {} names: {}; build the "
                    "program with ferry-cc or ferry-c++{}",
                    Item.Name.Encoded ? Item.Name.text() : "a strided section",
                    Read.error().message(),
                    Item.Name.Encoded ? "" : ", or with -g if the section has no step"));
    Item.Base = Read->Base;
    Item.Type &= To | From | Present;
    addSection(*Read, Item, mapperOf(Maps, Item), nullptr, Into);
  } else if (!Item.has(PointerAndObject) || Item.has(Literal) ||
             !addReferenceMember(Item, Maps, Into)) {
    addItem(Item, mapperOf(Maps, Item), Into);
  }
}

void ClangItems::addTo(Construct &Into) const {
  if (HasLists) [[unlikely]]
    return addWithLists(Into);
  for (uint32_t Index = 0; Index < Count; ++Index) {
    const MapItem Item = itemAt(Index);
    if (Maps.Mappers || Item.has(Strided | PointerAndObject)) [[unlikely]]
      addPlain(Item, Into);
    else
      Into.add(Item);
  }
}

std::vector<const void *> ClangItems::objectsWithMappers() const {
  std::vector<const void *> Objects;
  for (uint32_t Index = 0; Maps.Mappers && Index < Count; ++Index)
    if (Maps.Mappers[Index])
      Objects.push_back(Maps.Begins[Index]);
  return Objects;
}

void ClangItems::addWithLists(Construct &Into) const {
  Hulls Groups;
  std::vector<const SectionList *> Replacements(Count);
  for (uint32_t Index = 0; Index < Count; ++Index) {
    const MapItem Carrier = itemAt(Index);
    const SectionList *List = listOf(Carrier);
    if (!List)
      continue;
    for (const Section &Each : List->Sections) {
      if (Each.ReplacedBegin)
        Replacements[findReplaced(*List, Carrier, Replacements)] = List;
      if ((List->Flags & SectionsAreScoped) || Each.ReplacedBegin)
        Groups.cover(Each, *List, Carrier);
    }
  }

  std::vector<MapItem> Items;
  for (uint32_t Index = 0; Index < Count; ++Index) {
    MapItem &Item = Items.emplace_back(itemAt(Index));
    if (Replacements[Index] || !Item.isMapped() || Item.has(PointerAndObject | Strided))
      continue;
    // Clang maps the whole of a variable if all its items have gone into lists.
    if (Groups.coverIfNear(Item) && Item.has(Implicit))
      Item.Type &= ~(To | From);
  }

  Groups.addTo(Into);
  for (const MapItem &Item : Items) {
    if (const SectionList *Own = Replacements[Item.Argument])
      addSection(Own->Sections.front(), Item, mapperOf(Maps, Item), Own->CopyKernelId, Into);
    else if (const SectionList *Carried = listOf(Item))
      addListed(*Carried, Item, mapperOf(Maps, Item), Into);
    else if (Item.Base != SectionListMark || Item.has(Literal))
      addPlain(Item, Into);
    // Flang makes a parameter of every item.
    if (listOf(Item) && Item.has(KernelParameter))
      Into.add({0, 0, 0, Literal | KernelParameter, {}, Item.Argument});
  }
}

uint32_t ClangItems::findReplaced(const SectionList &List, const MapItem &Carrier,
                                  std::span<const SectionList *const> Taken) const {
  const Section &Only = List.Sections.front();
  for (uint32_t Index = 0; Index < Count; ++Index)
    // The entry for a struct comes just before its members, and may have the range of one.
    if (const MapItem Item = itemAt(Index);
        !Taken[Index] && Item.isMapped() && Item.Begin == Only.ReplacedBegin &&
        Item.Bytes == Only.ReplacedBytes && !((Item.Type ^ Carrier.Type) & (To | From)) &&
        !(Index + 1 < Count && Maps.Types[Index + 1] >> 48 == Index + 1 && !Item.has(To | From)))
      return Index;
  fatal(failure("clang has passed no item for the section {}; this is a fault in Ferry, so please "
                "report it",
                List.Name.text()));
}

} // namespace ferry::abi
