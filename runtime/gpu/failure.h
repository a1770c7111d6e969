#pragma once

#include "runtime/gpu/gpu.h"

namespace ferry::device {

/// Every conversion in \p Format is a 64-bit one: %llu, %lld or %s.
template <typename... Ts> void print(const char *Format, Ts... Arguments) {
  const uint64_t Packed[] = {(uint64_t)Arguments..., 0};
  gpu::print(Format, Packed);
}

/// Prints a line and stops the kernel; the host then reports the region as failed.
template <typename... Ts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const char *Format, Ts... Arguments) {
  print(Format, Arguments...);
  __builtin_trap();
}

} // namespace ferry::device
