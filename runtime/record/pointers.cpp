#include "runtime/record/pointers.h"

#include "support/errors.h"

namespace ferry::record {

const Block *blockAround(const Blocks &All, uint64_t Address) {
  const auto After = All.upper_bound(Address);
  if (After == All.begin())
    return nullptr;
  const Block &Before = std::prev(After)->second;
  return Address - Before.Address <= Before.Bytes ? &Before : nullptr;
}

Error forEachPiece(const Block &Whole, absl::FunctionRef<Error(uint64_t, uint64_t)> Do) {
  const uint64_t End = Whole.Address + (Whole.What == Block::Table ? 0 : Whole.Bytes);
  for (uint64_t Address = Whole.Address; Address < End;) {
    const uint64_t Next = std::min(End, (Address / PieceBytes + 1) * PieceBytes);
    FERRY_TRY(Do(Address, Next - Address));
    Address = Next;
  }
  return {};
}

void forEachPointer(ByteSpan Piece, uint64_t Address, const std::map<uint64_t, Pointer> &Attached,
                    absl::FunctionRef<void(uint64_t, Pointer)> Visit) {
  constexpr uint64_t WordBytes = sizeof(uint64_t);
  for (uint64_t Offset = -Address % WordBytes; Offset + WordBytes <= Piece.size();
       Offset += WordBytes) {
    uint64_t Word = 0;
    std::memcpy(&Word, &Piece[Offset], WordBytes);
    if (looksLikeAddress(Word))
      Visit(Offset, {Word, Word});
  }
  // These come last, so that they overrule what a word only seemed to be.
  for (auto Each = Attached.lower_bound(Address);
       Each != Attached.end() && Each->first < Address + Piece.size(); ++Each)
    if (readAt<uint64_t>(Piece, Each->first - Address) == Each->second.Value)
      Visit(Each->first - Address, Each->second);
}

} // namespace ferry::record
