// What the checker knows of memory, by the host address of the contents. So it is the same through
// every device address that leads there. Memory that it has not heard of is written and unused.
#pragma once

#include "utils/simulator/check/device/access.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>

namespace ferry::sim::check {

inline constexpr uint64_t WordBytes = 8;

/// All that a usual access needs is within one cache line.
struct alignas(32) ShadowWord {
  /// A set bit for each bit that nothing has written.
  uint64_t Unwritten = 0;
  /// If a kernel has copied those here, its read of them; see suspects.h.
  uint32_t Origin = 0;
  /// A bit for each byte that a kernel has written, and for each that nothing has read since.
  uint8_t Unsaved = 0, Unread = 0;
  /// Whether its history goes on in the page.
  bool HasMore = false;
  Access First = {};
};

struct ShadowPage {
  static constexpr uint64_t Bytes = 1024, WordCount = Bytes / WordBytes;
  using MoreAccesses = std::array<Access, 3>;

  std::array<ShadowWord, WordCount> Words;
  std::unique_ptr<std::array<MoreAccesses, WordCount>> More;

  static size_t indexOf(const std::byte *Where) {
    return reinterpret_cast<uintptr_t>(Where) % Bytes / WordBytes;
  }
};

/// A word, with the latest accesses that a new one could race with. Older ones are forgotten.
class WordHistory {
public:
  WordHistory(ShadowPage &Page, size_t Index) : Word(Page.Words[Index]), Page(Page), Index(Index) {}

  ShadowWord &Word;

  /// The first access for which \p IsWanted holds, or null. It also sees empty ones.
  template <typename Predicate> Access *find(Predicate IsWanted) const {
    if (IsWanted(Word.First))
      return &Word.First;
    if (Word.HasMore)
      for (Access &Each : (*Page.More)[Index])
        if (IsWanted(Each))
          return &Each;
    return nullptr;
  }

  /// Makes room for more, if it can, and gives one of the empty accesses.
  Access *grow() const;

private:
  ShadowPage &Page;
  const size_t Index;
};

const ShadowWord &readShadow(const std::byte *Where);
WordHistory editShadow(const std::byte *Where);
/// False if the whole page around \p Where is still as it was renewed.
bool isShadowed(const std::byte *Where);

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

/// The same with a bit for each bit.
inline uint64_t bitsOfWord(const std::byte *Where, uint64_t Bytes) {
  return UINT64_MAX >> (64 - 8 * Bytes) << reinterpret_cast<uintptr_t>(Where) % WordBytes * 8;
}

enum class Contents { Written, Unwritten };

void mark(const std::byte *Where, uint64_t Bytes, Contents State);
/// Also forgets who has used the words that the range touches.
void renew(const std::byte *Where, uint64_t Bytes, Contents State);
void readUnwritten(uint8_t *Bits, const std::byte *Where, uint64_t Bytes);
void writeUnwritten(const std::byte *Where, const uint8_t *Bits, uint64_t Bytes, uint32_t Origin);
/// As memmove does, for the unwritten bits.
void copyUnwritten(const std::byte *To, const std::byte *From, uint64_t Bytes, uint32_t Origin = 0);
/// The first byte with an unwritten bit, or null.
const std::byte *findUnwritten(const std::byte *Where, uint64_t Bytes);

} // namespace ferry::sim::check
