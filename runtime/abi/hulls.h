// Keeps the parts of one array or struct together on the device.
#pragma once

#include "runtime/abi/section_lists.h"
#include "runtime/mapping/construct.h"

namespace ferry::abi {

/// Code indexes several sections of one array from one base, so they must lie in one mapping. This
/// finds the range around each such group.
class Hulls {
public:
  /// \p Carrier is the item that carries the section's list.
  void cover(const Section &Part, const SectionList &List, const MapItem &Carrier) {
    using namespace map_type;
    Hull &Around = ByBase[Part.Base];
    Around.cover(Part.Begin, Part.Pieces.spanBytes());
    Around.Like = {Part.Base,       0, 0, Implicit | (Carrier.Type & (Hold | Close)), List.Name,
                   Carrier.Argument};
  }

  /// Adds one of clang's items to its group, if it has one. Says whether it holds all the others.
  bool coverIfNear(const MapItem &Item) {
    const auto Found = ByBase.find(Item.Base);
    if (Found == ByBase.end())
      return false;
    Hull &Around = Found->second;
    const bool HoldsAll = Item.Begin <= Around.Begin && Around.End <= Item.Begin + Item.Bytes;
    Around.cover(Item.Begin, Item.Bytes);
    return HoldsAll;
  }

  /// Call it before the parts themselves are added.
  void addTo(Construct &Into) {
    // Two Fortran arguments may be interleaved sections of one array, each with its own base.
    Hull *Last = nullptr;
    for (auto &[Base, Around] : ByBase)
      if (Last && Around.Begin < Last->End && Last->Begin < Around.End) {
        Last->cover(Around.Begin, Around.End - Around.Begin);
        Around.Parts = 0;
      } else {
        Last = &Around;
      }
    for (auto &[Base, Around] : ByBase)
      if (Around.Parts > 1) {
        Around.Like.Begin = Around.Begin;
        Around.Like.Bytes = Around.End - Around.Begin;
        Into.add(Around.Like);
      }
  }

private:
  struct Hull {
    uintptr_t Begin = UINTPTR_MAX, End = 0;
    size_t Parts = 0;
    MapItem Like{};

    void cover(uintptr_t From, size_t Bytes) {
      if (!Bytes)
        return;
      Begin = std::min(Begin, From);
      End = std::max(End, From + Bytes);
      ++Parts;
    }
  };

  absl::btree_map<uintptr_t, Hull> ByBase;
};

} // namespace ferry::abi
