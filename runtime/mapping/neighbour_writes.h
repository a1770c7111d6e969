// One copy for new blocks that lie side by side on the device.
#pragma once

#include "runtime/launch/stream.h"

namespace ferry {

/// The mappings of a data construct may end in any order, so each has a block of its own. Blocks
/// of one size are usually neighbours in a slab, and can still be filled together.
///
/// add() the construct's new blocks, call findRuns(), absorb() their contents, and flush().
/// Threads: its construct's. It keeps its memory from one construct to the next.
class NeighbourWrites {
public:
  void add(Block Fresh);
  void findRuns() {
    if (Blocks.size() > 1) [[unlikely]]
      joinBlocks();
  }
  /// Keeps a write for flush(), unless it is not to a run or comes after that.
  bool absorb(void *To, const void *From, size_t Bytes) {
    return !Runs.empty() && writeToRun(static_cast<std::byte *>(To), From, Bytes);
  }
  Error flush(Stream &On) { return Runs.empty() ? Error() : send(On); }
  void clear() {
    if (BlockBytes) [[unlikely]]
      forgetBlocks();
  }

private:
  /// Two or more blocks with no gap.
  struct Run {
    Block Device;
    /// Where its contents are in Mirror.
    size_t Offset;
    /// The part that has been written, counted from its start.
    size_t First = SIZE_MAX, End = 0;
  };

  void joinBlocks();
  void forgetBlocks();
  bool writeToRun(std::byte *To, const void *From, size_t Bytes);
  Error send(Stream &On);

  std::vector<Block> Blocks;
  size_t BlockBytes = 0;
  /// By address.
  std::vector<Run> Runs;
  std::vector<std::byte> Mirror;
};

} // namespace ferry
