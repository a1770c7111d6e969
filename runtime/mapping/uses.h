// The mappings that one construct touches.
#pragma once

#include "runtime/mapping/map_item.h"
#include "runtime/mapping/mapping.h"
#include "support/scratch_list.h"

namespace ferry {

/// A construct's pin on a mapping. However many items touch a mapping, there is one Use, which is
/// how the reference count moves once per construct.
struct Use {
  /// Null once unpinned.
  Mapping *Map = nullptr;
  /// For the observer: the first item that touched it.
  VariableName Name = {};

  bool Created = false;
  /// No other construct's copy into it is still to be waited for.
  bool Settled = false;
  /// The counts that this construct has raised, or is to lower.
  bool Referenced = false, Held = false, Deletes = false;
  bool CopiesBack = false;
  /// When it was pinned, it was there to stay: see Mapping::outlastsRegions.
  bool Outlasts = false;

  // Known once the counts have been lowered.
  uint32_t VisitsAtRelease = 0;
  bool Last = false;
  /// Another construct has deleted it.
  bool Lost = false;
};

/// Keeps its memory from one construct to the next.
class Uses {
public:
  Use &operator[](uint32_t Index) { return All[Index]; }
  auto begin() { return All.begin(); }
  auto end() { return All.end(); }

  /// NoUse if there is none.
  uint32_t indexOf(const Mapping &Map) const {
    if (All.size() > MostScanned)
      return Slots[slotOf(Map)];
    for (uint32_t Index = 0; Index < All.size(); ++Index)
      if (All[Index].Map == &Map)
        return Index;
    return NoUse;
  }

  uint32_t add(Mapping &Map, VariableName Name) {
    All.push_back({.Map = &Map, .Name = Name});
    if (All.size() > MostScanned) [[unlikely]]
      indexNewest();
    return All.size() - 1;
  }

  void clear() {
    clearScratch(All);
    clearScratch(Slots);
  }

private:
  static constexpr size_t MostScanned = 16;

  /// The slot that holds \p Map's index, or the free one where that belongs.
  size_t slotOf(const Mapping &Map) const {
    size_t Slot = (reinterpret_cast<uintptr_t>(&Map) * 0x9e3779b97f4a7c15) >> 32;
    for (;; ++Slot) {
      Slot &= Slots.size() - 1;
      if (Slots[Slot] == NoUse || All[Slots[Slot]].Map == &Map)
        return Slot;
    }
  }

  void indexNewest() {
    uint32_t First = All.size() - 1;
    if (2 * All.size() > Slots.size()) {
      Slots.assign(std::bit_ceil(4 * All.size()), NoUse);
      First = 0;
    }
    for (uint32_t Index = First; Index < All.size(); ++Index)
      Slots[slotOf(*All[Index].Map)] = Index;
  }

  std::vector<Use> All;
  /// An open-addressed index, for the many items that a mapper makes. A node-based table would
  /// allocate in every region.
  std::vector<uint32_t> Slots;
};

} // namespace ferry
