// The memory under malloc. All launches on a device share it. One file per vendor defines this.
#pragma once

#include <stddef.h>

namespace ferry::device::raw_heap {

inline constexpr size_t Alignment = 16;

/// Returns null if there is no room.
void *take(size_t Bytes);
/// \p Bytes is what \p Block was taken with.
void giveBack(void *Block, size_t Bytes);
/// False only for an address that is certainly not the heap's.
bool mayContain(const void *Address);

} // namespace ferry::device::raw_heap
