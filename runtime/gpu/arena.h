#pragma once

#include "runtime/gpu/gpu.h"

namespace ferry::device {

/// Lends out parts of a range of memory, with a claim bit for each equal unit of it.
///
/// Threads: any number may use one arena at once, and none ever waits for another.
/// Ownership: a view. The memory and the claims are the caller's; the claims are all zero whenever
/// nothing is lent.
class Arena {
public:
  static constexpr uint32_t UnitsPerWord = 32;
  /// What clang assumes of a shared variable.
  static constexpr uint32_t Alignment = 16;

  /// \p Users is the scope of the threads that share the arena.
  Arena(void *Memory, uint64_t Bytes, uint32_t *Claims, uint32_t ClaimWords, gpu::Scope Users);

  /// Returns null if there is no room. Callers with different \p Spread search in different places.
  void *take(uint64_t Bytes, uint32_t Spread) const;
  /// \p Bytes is what \p Block was taken with.
  void giveBack(void *Block, uint64_t Bytes) const;
  bool contains(const void *Block) const;

private:
  static constexpr uint32_t NoRoom = UINT32_MAX;

  uint32_t unitsFor(uint64_t Bytes) const;
  uint64_t capacity() const { return uint64_t{UnitBytes} * Words * UnitsPerWord; }

  // These return the first unit claimed. A run is either inside one word or made of whole words.
  uint32_t claimBits(uint32_t Count, uint32_t Spread) const;
  uint32_t claimWords(uint32_t Count, uint32_t Spread) const;
  void releaseWords(uint32_t First, uint32_t Count) const;

  char *Memory;
  uint32_t *Claims;
  uint32_t UnitBytes;
  uint32_t Words;
  gpu::Scope Users;
};

} // namespace ferry::device
