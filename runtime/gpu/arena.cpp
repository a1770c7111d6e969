#include "runtime/gpu/arena.h"

#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/atomic.h"

namespace ferry::device {
namespace {

uint32_t lowBits(uint32_t Count) { return UINT32_MAX >> (Arena::UnitsPerWord - Count); }

/// The bits at which a run of \p Count zeros starts in \p Word.
uint32_t freeRuns(uint32_t Word, uint32_t Count) {
  uint32_t Starts = ~Word;
  for (uint32_t Length = 1; Length < Count;) {
    const uint32_t Step = min(Length, Count - Length);
    Starts &= Starts >> Step;
    Length += Step;
  }
  return Starts;
}

} // namespace

Arena::Arena(void *Memory, uint64_t Bytes, uint32_t *Claims, uint32_t ClaimWords, gpu::Scope Users)
    : Memory(static_cast<char *>(Memory)), Claims(Claims),
      UnitBytes(max<uint64_t>(Bytes / ClaimWords / UnitsPerWord / Alignment, 1) * Alignment),
      Words(min<uint64_t>(ClaimWords, Bytes / Alignment / UnitsPerWord)), Users(Users) {}

void *Arena::take(uint64_t Bytes, uint32_t Spread) const {
  if (Bytes > capacity())
    return nullptr;
  const uint32_t Units = unitsFor(Bytes);
  const uint32_t First = Units <= UnitsPerWord
                             ? claimBits(Units, Spread)
                             : claimWords(divideCeil(Units, UnitsPerWord), Spread);
  if (First == NoRoom)
    return nullptr;
  gpu::fence(Users); // The last owner's accesses come before the new one's.
  return Memory + uint64_t{First} * UnitBytes;
}

void Arena::giveBack(void *Block, uint64_t Bytes) const {
  const uint32_t Units = unitsFor(Bytes);
  const uint32_t First = uint64_t(static_cast<char *>(Block) - Memory) / UnitBytes;
  gpu::fence(Users);
  if (Units <= UnitsPerWord)
    relaxed::clearBits(Claims[First / UnitsPerWord], lowBits(Units) << First % UnitsPerWord);
  else
    releaseWords(First / UnitsPerWord, divideCeil(Units, UnitsPerWord));
}

bool Arena::contains(const void *Block) const {
  return reinterpret_cast<uintptr_t>(Block) - reinterpret_cast<uintptr_t>(Memory) < capacity();
}

uint32_t Arena::unitsFor(uint64_t Bytes) const {
  return max<uint64_t>(divideCeil<uint64_t>(Bytes, UnitBytes), 1);
}

uint32_t Arena::claimBits(uint32_t Count, uint32_t Spread) const {
  for (uint32_t Probe = 0; Probe < Words; ++Probe) {
    const uint32_t Index = (Spread + Probe) % Words;
    uint32_t Seen = relaxed::load(Claims[Index]);
    while (const uint32_t Starts = freeRuns(Seen, Count)) {
      const uint32_t Bit = __builtin_ctz(Starts);
      if (relaxed::compareExchange(Claims[Index], Seen, Seen | lowBits(Count) << Bit))
        return Index * UnitsPerWord + Bit;
    }
  }
  return NoRoom;
}

uint32_t Arena::claimWords(uint32_t Count, uint32_t Spread) const {
  // Runs lie at multiples of their length from the end, away from the first small blocks. All teams
  // ask for the same sizes, so they tile.
  const uint32_t Slots = Words / Count;
  for (uint32_t Probe = 0; Probe < Slots; ++Probe) {
    const uint32_t First = Words - ((Spread + Probe) % Slots + 1) * Count;
    uint32_t Claimed = 0;
    while (Claimed < Count && relaxed::setIfZero(Claims[First + Claimed], UINT32_MAX))
      ++Claimed;
    if (Claimed == Count)
      return First * UnitsPerWord;
    releaseWords(First, Claimed);
  }
  return NoRoom;
}

void Arena::releaseWords(uint32_t First, uint32_t Count) const {
  for (uint32_t Index = First; Index < First + Count; ++Index)
    relaxed::clearBits(Claims[Index], UINT32_MAX);
}

} // namespace ferry::device
