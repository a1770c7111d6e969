// The host's own memory, as a driver meets it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace ferry::sim {

/// Calls \p Handler, on the faulting thread, with the address of each segmentation fault. If it
/// returns, the fault goes to whatever handled it before. Call it once.
void watchHostFaults(void (*Handler)(uint64_t Address));

/// For such a handler, if \p Address is a device's.
std::string describeHostTouch(uint64_t Address);

/// Copies up to \p Bytes from memory that may be unreadable, and returns how many it got.
size_t readHostMemory(void *To, const void *From, size_t Bytes);

enum class HostAccess { None, Read, ReadWrite };

/// What the process may do with every page of a range.
HostAccess hostAccessTo(uint64_t Address, uint64_t Bytes);

} // namespace ferry::sim
