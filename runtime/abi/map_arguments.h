// From clang's arrays to a construct's items.
#pragma once

#include "runtime/abi/host_abi.h"
#include "runtime/process/constructs.h"

namespace ferry::abi {

/// Borrows the program's arrays.
class ClangItems final : public ItemSource {
public:
  ClangItems(const MapArguments &Maps, uint32_t Count) : Maps(Maps), Count(Count) {}

  /// Runs user-defined mappers and unrolls strided sections, so that \p Into sees plain ranges.
  void addTo(Construct &Into) const override;
  void returnAddress(const MapItem &Item, uintptr_t Device) const override {
    Maps.Bases[Item.Argument] = reinterpret_cast<void *>(Device);
  }

private:
  const MapArguments &Maps;
  const uint32_t Count;
};

} // namespace ferry::abi
