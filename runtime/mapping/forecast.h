// What a construct will cost the thread that issues it, and what it leaves to be done afterwards.
// A deferred construct is placed by these answers.
#pragma once

#include "runtime/mapping/item_set.h"

namespace ferry {

/// What, of the unfinished work that a construct is to go behind, could write host memory.
enum class HostWriters : uint8_t { None, Kernels, Any };

bool mayBeWritten(const void *Host, HostWriters Before, const Device &Target);

/// Before the issue: whether that, or the construct's end, may keep a thread for long. Large copies
/// and allocations do. So does a copy of host memory that is yet to be written, which has to wait.
bool issueMayBlock(const ItemSet &Set, Episode::Kind Which, HostWriters Before);

/// After the issue: whether nothing is copied to the host, and no mapping comes or goes later. The
/// next construct can then be issued as if this one were over.
bool endsOnDevice(ItemSet &Set, Episode::Kind Which);

} // namespace ferry
