#include "runtime/abi/mappers.h"

#include "runtime/abi/host_abi.h"
#include "runtime/abi/hulls.h"
#include "runtime/launch/strided_copy.h"
#include "runtime/process/runtime.h"

#include <ferry/compiler_abi.h>

namespace ferry::abi {
namespace {

using namespace map_type;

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

/// The kernel's parameter comes from the item itself, though its components map the storage.
void addLookUp(MapItem Item, Construct &Into) {
  Item.Type &= KernelParameter | ReturnsAddress | PointerAndObject | MemberOf;
  Item.LookUpOnly = true;
  Into.add(Item);
}

/// Null if the device's image has none, as when only other files were built for it.
KernelRef findMover(Stream &On, const void *Id) {
  if (KernelRef Known = On.Kernels.find(Id))
    return Known;
  Expected<KernelRef> Found = Runtime::get().findKernel(On, Id);
  return Found ? *Found : nullptr;
}

} // namespace

void addItem(const MapItem &Item, void *Mapper, Construct &Into) {
  if (!Mapper || !Item.isMapped()) [[likely]]
    return Into.add(Item);
  addComponents(Item, Mapper, Into);
  addLookUp(Item, Into);
}

void addSection(const Section &Part, MapItem Like, void *Mapper, const void *CopyKernelId,
                Construct &Into) {
  const Pattern &Pieces = Part.Pieces;
  Like.Begin = Part.Begin;
  Like.Bytes = Pieces.PieceBytes;
  if (!Like.Bytes)
    Like.Type &= ~Present;
  if (Pieces.Axes.empty())
    return addItem(Like, Mapper, Into);
  if (!Mapper) {
    const bool WantsMover =
        CopyKernelId && Like.has(To | From) && suitsCopyKernel(Into.stream(), Pieces);
    return Into.addStrided(Like, Pieces,
                           WantsMover ? findMover(Into.stream(), CopyKernelId) : nullptr);
  }
  addLookUp(Like, Into);
  Pieces.forEach(0, Pieces.pieces(), [&](size_t Offset) {
    Like.Begin = Part.Begin + Offset;
    addComponents(Like, Mapper, Into);
  });
}

void addListed(const SectionList &List, MapItem Carrier, void *Mapper, Construct &Into) {
  Carrier.Name = List.Name;
  Carrier.Type &= To | From | Always | Delete | Close | Hold | Present;
  if (List.Flags & SectionsArePresent)
    Carrier.Type |= Present;
  for (const Section &Each : List.Sections) {
    if (Each.ReplacedBegin)
      continue;
    Carrier.Base = Each.Base;
    addSection(Each, Carrier, Mapper, List.CopyKernelId, Into);
    if (Each.Pointer)
      Into.add({Each.Pointer, Each.Begin, sizeof(void *), Attach, List.Name, Carrier.Argument});
  }
}

FERRY_EXPORT int64_t __tgt_mapper_num_components(MapperCall *Call) { return Call->Pushed; }

FERRY_EXPORT void __tgt_push_mapper_component(MapperCall *Call, uintptr_t Base, uintptr_t Begin,
                                              int64_t Bytes, uint64_t Type, const char *Name) {
  ++Call->Pushed;
  const MapItem &Original = Call->Original;
  // A mapper passes only the direction down to its components.
  Type |= Original.Type & (Always | Delete | Hold | Close);
  // An empty section has no storage that could be present.
  if (Bytes || Base == SectionListMark)
    Type |= Original.Type & Present;
  Type &= ~(KernelParameter | ReturnsAddress);
  MapItem Component{Base,
                    Begin,
                    static_cast<size_t>(Bytes),
                    Type,
                    {Name ? Name : Original.Name.Encoded},
                    Original.Argument};
  if (Base == SectionListMark) [[unlikely]] {
    auto *List = reinterpret_cast<SectionList *>(Begin);
    Hulls Groups;
    for (const Section &Each : List->Sections)
      Groups.cover(Each, *List, Component);
    Groups.addTo(Call->Into);
    addListed(*List, Component, nullptr, Call->Into);
    return List->release();
  }
  // A part of the item has the item's extended range, and not just its own element's.
  if (!Component.has(PointerAndObject | Attach) && Begin - Original.Begin < Original.Bytes)
    Component.Base = Original.objectBase();
  Call->Into.add(Component);
}

} // namespace ferry::abi
