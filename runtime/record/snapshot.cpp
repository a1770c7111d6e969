#include "runtime/record/snapshot.h"

#include "runtime/cache/entry.h"
#include "runtime/mapping/shared_memory.h"

namespace ferry::record {
namespace {

/// Memory that the program took from the driver itself is found by asking the driver about a word.
/// That is too slow for every word of a large array, so there a word must also be near its array.
constexpr uint64_t LargestStructure = 64 << 10, Near = uint64_t{1} << 40;

bool overlapsAny(const Blocks &All, const Block &Other) {
  const auto Next = All.lower_bound(Other.Address + Other.Bytes);
  return Next != All.begin() &&
         std::prev(Next)->first + std::prev(Next)->second.Bytes > Other.Address;
}

} // namespace

void Snapshot::reach(const Block &Found) {
  if (!Found.Bytes || overlapsAny(Reached, Found))
    return;
  Unsaved.push_back(&(Reached[Found.Address] = Found));
  if (Live.All.contains(Found.Address))
    Listed.insert(Found.Address);
}

void Snapshot::follow(uint64_t Target, bool MayBeForeign) {
  if (const Block *Known = blockAround(Live.All, Target))
    return reach(*Known);
  if (!MayBeForeign || blockAround(Reached, Target))
    return;
  if (const auto Around = On.device().native().allocationAround(reinterpret_cast<void *>(Target)))
    // One of Ferry's slabs is no object of the program's.
    if (const Block Foreign{Block::Data, reinterpret_cast<uint64_t>(Around->Address),
                            Around->Bytes};
        !overlapsAny(Live.All, Foreign))
      reach(Foreign);
}

Expected<ByteSpan> Snapshot::read(uint64_t Address, uint64_t Bytes) {
  const auto *From = reinterpret_cast<const std::byte *>(Address);
  Buffer.resize(Bytes);
  if (sharesHostMemory(On.device()) && !On.device().native().isDriverMemory(From)) {
    std::memcpy(Buffer.data(), From, Bytes);
    return ByteSpan(Buffer);
  }
  FERRY_TRY(On.copyToHost(Buffer.data(), From, Bytes));
  if (Error Failure = On.finish()) {
    On.dropUnpacks();
    return Failure;
  }
  return ByteSpan(Buffer);
}

Error Snapshot::saveBefore(ArchiveWriter &Into, LaunchManifest &Manifest) {
  const std::scoped_lock Lock(Live.Mutex);
  for (const Block &Root : Roots) {
    const Block *Own = Root.What == Block::Data ? blockAround(Live.All, Root.Address) : nullptr;
    reach(Own && Root.Address < Own->Address + Own->Bytes ? *Own : Root);
  }
  for (const Pointer &Argument : Manifest.Arguments)
    if (!Argument.Target)
      follow(Argument.Value, /*MayBeForeign=*/looksLikeAddress(Argument.Value));

  while (!Unsaved.empty()) {
    Block &Next = *Unsaved.back();
    Unsaved.pop_back();
    Next.Offset = Into.size();
    FERRY_TRY(forEachPiece(Next, [&](uint64_t Address, uint64_t Bytes) -> Error {
      Expected<ByteSpan> Piece = read(Address, Bytes);
      if (!Piece)
        return Piece.takeError();
      forEachPointer(*Piece, Address, Live.Attached, [&](uint64_t, Pointer Found) {
        follow(Found.Target, Next.Bytes <= LargestStructure || (Found.Target ^ Address) < Near);
      });
      Checksums[Address] = cache::digestOf(*Piece);
      return Into.append(*Piece);
    }));
    Manifest.Blocks.push_back(Next);
    Manifest.Attached.insert(Live.Attached.lower_bound(Next.Address),
                             Live.Attached.lower_bound(Next.Address + Next.Bytes));
  }
  return {};
}

Error Snapshot::saveChanges(ArchiveWriter &Into, ResultsManifest &Manifest) {
  const std::scoped_lock Lock(Live.Mutex);
  for (const auto &[Start, Each] : Reached) {
    if (const auto Still = Live.All.find(Start);
        Listed.contains(Start) && (Still == Live.All.end() || Still->second.Bytes != Each.Bytes))
      continue;
    FERRY_TRY(forEachPiece(Each, [&](uint64_t Address, uint64_t Bytes) -> Error {
      Expected<ByteSpan> Piece = read(Address, Bytes);
      if (!Piece || cache::digestOf(*Piece) == Checksums[Address])
        return Piece.takeError();
      Manifest.Changed[Address] = {Into.size(), Bytes};
      return Into.append(*Piece);
    }));
  }
  return {};
}

} // namespace ferry::record
