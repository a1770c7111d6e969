// From clang's arrays to a construct's items.
#pragma once

#include "runtime/abi/host_abi.h"
#include "runtime/abi/section_lists.h"
#include "runtime/process/constructs.h"

#include <ferry/compiler_abi.h>

namespace ferry::abi {

/// Borrows the program's arrays.
class ClangItems final : public ItemSource {
public:
  ClangItems(const MapArguments &Maps, uint32_t Count)
      : Maps(Maps), Count(Count),
        HasLists(std::find(Maps.Bases, Maps.Bases + Count,
                           reinterpret_cast<void *>(SectionListMark)) != Maps.Bases + Count) {}
  ClangItems(const ClangItems &) = delete;
  /// Releases the lists of sections that the items carry.
  ~ClangItems();

  /// Runs user-defined mappers and puts the sections that the program has listed in place.
  void addTo(Construct &Into) const override;
  std::vector<const void *> objectsWithMappers() const override;
  void returnAddress(const MapItem &Item, uintptr_t Device) const override {
    Maps.Bases[Item.Argument] = reinterpret_cast<void *>(Device);
  }

private:
  MapItem itemAt(uint32_t Index) const;
  void addPlain(MapItem Item, Construct &Into) const;
  void addWithLists(Construct &Into) const;
  /// The index of the item that the list's one section stands for.
  uint32_t findReplaced(const SectionList &List, const MapItem &Carrier,
                        std::span<const SectionList *const> Taken) const;

  const MapArguments &Maps;
  const uint32_t Count;
  const bool HasLists;
};

} // namespace ferry::abi
