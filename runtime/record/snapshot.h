// Saves the device memory that a launch can reach, and then what the launch has changed.
#pragma once

#include "runtime/launch/device.h"
#include "runtime/record/archive.h"
#include "runtime/record/live_blocks.h"

#include <set>

namespace ferry::record {

/// Threads: the holder of the stream, which is idle whenever this is called.
class Snapshot {
public:
  Snapshot(Stream &On, LiveBlocks::OfDevice &Live) : On(On), Live(Live) {}

  /// Memory that the launch reaches for sure. The program's own block there is taken if there is
  /// one.
  void addRoot(const Block &Root) { Roots.push_back(Root); }
  /// Follows the manifest's arguments, the roots and every pointer from there, and lists the
  /// blocks.
  Error saveBefore(ArchiveWriter &Into, LaunchManifest &Manifest);
  Error saveChanges(ArchiveWriter &Into, ResultsManifest &Manifest);

private:
  void reach(const Block &Found);
  void follow(uint64_t Target, bool MayBeForeign);
  Expected<ByteSpan> read(uint64_t Address, uint64_t Bytes);

  Stream &On;
  LiveBlocks::OfDevice &Live;
  std::vector<Block> Roots;
  Blocks Reached;
  std::vector<Block *> Unsaved;
  /// The blocks of Reached that another thread could free.
  std::set<uint64_t> Listed;
  /// By their addresses, the pieces' checksums from before the launch.
  std::map<uint64_t, std::string> Checksums;
  Blob Buffer;
};

} // namespace ferry::record
