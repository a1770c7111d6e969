// Atomic operations that order nothing. Clang 22 drops the ordering of NVIDIA's atomics, so code
// that needs one says so with gpu::fence().
#pragma once

#include <stdint.h>

namespace ferry::device::relaxed {

template <typename T> T load(const T &Word) { return __atomic_load_n(&Word, __ATOMIC_RELAXED); }

inline void store(uint32_t &Word, uint32_t Value) {
  __atomic_store_n(&Word, Value, __ATOMIC_RELAXED);
}

template <typename T> T fetchAdd(T &Word, uint32_t Value) {
  return __atomic_fetch_add(&Word, Value, __ATOMIC_RELAXED);
}

inline void setBits(uint32_t &Word, uint32_t Bits) {
  __atomic_fetch_or(&Word, Bits, __ATOMIC_RELAXED);
}

inline void clearBits(uint32_t &Word, uint32_t Bits) {
  __atomic_fetch_and(&Word, ~Bits, __ATOMIC_RELAXED);
}

/// On failure, \p Expected becomes the value that was found.
template <typename T> bool compareExchange(T &Word, T &Expected, T Desired) {
  return __atomic_compare_exchange_n(&Word, &Expected, Desired, /*weak=*/false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

/// Returns whether \p Word was zero and is now \p Desired.
inline bool setIfZero(uint32_t &Word, uint32_t Desired) {
  uint32_t Zero = 0;
  return compareExchange(Word, Zero, Desired);
}

/// Adds one to \p Counter, or goes back to zero from \p Last, and gives the old value. The counter
/// is in the GPU's own memory.
inline uint32_t countRound(uint32_t &Counter, uint32_t Last) {
  [[clang::atomic(no_fine_grained_memory, no_remote_memory)]] {
    return __scoped_atomic_fetch_uinc(&Counter, Last, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  }
}

} // namespace ferry::device::relaxed
