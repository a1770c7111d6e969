#include "runtime/mapping/neighbour_writes.h"

#include "support/errors.h"
#include "support/scratch_list.h"

#include <cstring>

namespace ferry {
namespace {

/// Limits the host's copy of the blocks. Later ones are written one by one.
constexpr size_t MostBytes = 4 << 20;

} // namespace

void NeighbourWrites::add(Block Fresh) {
  if (BlockBytes += Fresh.Bytes; BlockBytes <= MostBytes)
    Blocks.push_back(Fresh);
}

void NeighbourWrites::joinBlocks() {
  std::ranges::sort(Blocks, {}, &Block::Address);
  size_t Total = 0;
  for (size_t First = 0, End = 0; First < Blocks.size(); First = End) {
    Block Joined = Blocks[First];
    for (End = First + 1; End < Blocks.size() && Blocks[End].Bytes == Blocks[First].Bytes &&
                          Blocks[End].Address == Joined.Address + Joined.Bytes &&
                          Joined.Bytes + Blocks[End].Bytes <= Stream::LargestStagedCopy;
         ++End)
      Joined.Bytes += Blocks[End].Bytes;
    if (End - First > 1)
      Runs.push_back({Joined, std::exchange(Total, Total + Joined.Bytes)});
  }
  Mirror.resize(Total);
}

bool NeighbourWrites::writeToRun(std::byte *To, const void *From, size_t Bytes) {
  auto Next =
      std::ranges::upper_bound(Runs, To, {}, [](const Run &Each) { return Each.Device.Address; });
  if (Next == Runs.begin())
    return false;
  Run &Around = *std::prev(Next);
  const size_t At = To - Around.Device.Address;
  if (At >= Around.Device.Bytes)
    return false;
  std::memcpy(&Mirror[Around.Offset + At], From, Bytes);
  Around.First = std::min(Around.First, At);
  Around.End = std::max(Around.End, At + Bytes);
  return true;
}

Error NeighbourWrites::send(Stream &On) {
  for (const Run &Each : Runs)
    if (Each.End)
      FERRY_TRY(On.upload(Each.Device.Address + Each.First, &Mirror[Each.Offset + Each.First],
                          Each.End - Each.First));
  clearScratch(Runs);
  return {};
}

void NeighbourWrites::forgetBlocks() {
  BlockBytes = 0;
  clearScratch(Blocks);
  clearScratch(Runs);
  clearScratch(Mirror);
}

} // namespace ferry
