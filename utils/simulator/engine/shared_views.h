// Gives each variable in shared memory its own bounds, wherever a linker has put it. The upper bits
// of an offset name a view, and an access through a view must stay inside. View 0 is all of it.
#pragma once

#include "utils/simulator/engine/site.h"

#include <span>
#include <vector>

namespace ferry::sim {

struct SharedView {
  static constexpr unsigned Shift = 20;
  /// A program's variables have the numbers below the first, and a team's own those up to the
  /// second.
  static constexpr uint32_t MostStatic = 1024, Most = 1500;
  /// The Begin of the launch's dynamic shared memory.
  static constexpr uint32_t Dynamic = UINT32_MAX;

  uint32_t Begin = 0, Bytes = 0;
  std::string Name = {};
  /// Of the declaration, for one that a team has opened.
  uint32_t Place = 0;
  bool IsClosed = false;
};

/// Those of one team. Addresses have the team's tag.
class SharedViews {
public:
  /// Borrows \p Static, whose first is view 1.
  SharedViews(std::span<const SharedView> Static, std::span<std::byte> Memory,
              uint32_t DynamicBytes)
      : Static(Static), Memory(Memory), DynamicBytes(DynamicBytes) {}

  /// What a pointer with the value \p Address may reach, if it is the team's.
  Window windowAt(uint64_t TeamBase, uint64_t Address) const;
  /// Such as "4 bytes past the end of the 256-byte shared variable 'Tile'".
  std::string describe(uint64_t Address) const;

  /// Gives another address for the bytes at \p Address, or the same if no view is left.
  uint64_t open(uint64_t Address, uint32_t Bytes, uint32_t Place);
  /// Gives the address that open() took.
  uint64_t close(uint64_t Address);

private:
  /// An offset just below a view's start has borrowed from its number.
  static uint32_t numberOf(uint64_t Address) {
    return static_cast<uint32_t>(Address + (1U << (SharedView::Shift - 1))) >> SharedView::Shift;
  }
  const SharedView *find(uint32_t Number) const;
  std::pair<uint32_t, uint32_t> rangeOf(const SharedView *View) const;

  const std::span<const SharedView> Static;
  const std::span<std::byte> Memory;
  const uint32_t DynamicBytes;
  std::vector<SharedView> Opened;
  /// Parallel to Opened.
  std::vector<uint64_t> RealAddresses;
  uint32_t NextReused = 0;
};

} // namespace ferry::sim
