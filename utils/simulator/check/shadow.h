// What the checker knows of memory, by the host address of the contents. So it is the same through
// every device address that leads there. Memory that it has not heard of is written and unused.
#pragma once

#include "utils/simulator/check/access.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>

namespace ferry::sim::check {

inline constexpr uint64_t WordBytes = 8;

struct WordHistory {
  /// The latest accesses that a new one could race with. More than these are forgotten.
  std::array<Access, 4> Recent;
};

struct ShadowPage {
  static constexpr uint64_t Bytes = 1024, Words = Bytes / WordBytes;

  /// A set bit for each bit that nothing has written.
  std::array<uint8_t, Bytes> Unwritten{};
  /// For a word whose unwritten bits a kernel has copied here, its read of them; see suspects.h.
  std::array<uint32_t, Words> Origin{};
  /// A bit for each byte that a kernel has written, and for each that nothing has read since.
  std::array<uint8_t, Words> Unsaved{}, Unread{};
  std::unique_ptr<std::array<WordHistory, Words>> History;

  static size_t offsetOf(const std::byte *Where) {
    return reinterpret_cast<uintptr_t>(Where) % Bytes;
  }
  static size_t wordOf(const std::byte *Where) { return offsetOf(Where) / WordBytes; }

  WordHistory &history(size_t Word) {
    if (!History) [[unlikely]]
      History = std::make_unique<decltype(History)::element_type>();
    return (*History)[Word];
  }
};

const ShadowPage &readShadow(const std::byte *Where);
ShadowPage &editShadow(const std::byte *Where);

/// Calls \p Visit(Start, Bytes) for the parts of a range that lie between multiples of \p Step.
template <uint64_t Step, typename Visitor>
void forEachPart(const std::byte *Where, uint64_t Bytes, Visitor Visit) {
  while (Bytes) {
    const uint64_t Part = std::min(Bytes, Step - reinterpret_cast<uintptr_t>(Where) % Step);
    Visit(Where, Part);
    Where += Part;
    Bytes -= Part;
  }
}

/// A bit for each byte of a range within one word.
inline uint8_t bytesOfWord(const std::byte *Where, uint64_t Bytes) {
  return ((1U << Bytes) - 1) << reinterpret_cast<uintptr_t>(Where) % WordBytes;
}

enum class Contents { Written, Unwritten };

void mark(const std::byte *Where, uint64_t Bytes, Contents State);
/// Also forgets who has used the words that the range touches.
void renew(const std::byte *Where, uint64_t Bytes, Contents State);
/// As memmove does, for the unwritten bits.
void copyUnwritten(const std::byte *To, const std::byte *From, uint64_t Bytes);
/// The first byte with an unwritten bit, or null.
const std::byte *findUnwritten(const std::byte *Where, uint64_t Bytes);

} // namespace ferry::sim::check
