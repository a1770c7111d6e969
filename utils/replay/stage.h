// Sets a recorded launch up on device 0, through the calls that a compiled program would make. So
// the checker and the profile know the variables and lines of the program that was recorded.
#pragma once

#include "runtime/abi/host_abi.h"
#include "runtime/record/folder.h"
#include "runtime/record/pointers.h"

namespace ferry::replay {

/// Ownership: the runtime keeps pointers into it, so there is one, which is never destroyed.
class Stage {
public:
  explicit Stage(const record::RecordedLaunch &Record) : Record(Record) {}

  /// Loads the code, and puts the memory on the device.
  Error setUp();
  void launch() const;
  void unmapAll() const;

  /// A recorded piece that was at \p Address, with its pointers leading to today's blocks.
  Blob relocated(ByteSpan Piece, uint64_t Address) const;
  /// What is now in the place of a recorded range.
  Expected<Blob> read(uint64_t Address, uint64_t Bytes) const;
  /// That range as it was before the launch.
  ByteSpan before(const record::Block &Whole, uint64_t Address, uint64_t Bytes) const {
    return Record.File.Contents.subspan(Whole.Offset + (Address - Whole.Address), Bytes);
  }

private:
  struct Twin {
    /// An address for the runtime to know the block by. Nothing is ever stored there.
    std::byte *Host;
    std::byte *Device = nullptr;
  };

  Error registerCode();
  Error restore(const record::Block &Each);
  void map(const record::Block &Each, bool Enters) const;
  /// Unchanged if it leads to no block.
  uint64_t relocated(record::Pointer Old) const;

  const record::RecordedLaunch &Record;
  record::Blocks Recorded;
  /// By the same addresses.
  std::map<uint64_t, Twin> Twins;
  std::vector<Blob> Code;
  std::vector<abi::DeviceImage> Images;
  std::vector<abi::OffloadEntry> Entries;
};

} // namespace ferry::replay
