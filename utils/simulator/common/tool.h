// How a tool that knows the program's variables works with the drivers' checks. Thread-safe.
//
// A driver calls the tool while it holds its own lock, so the tool holds none when it calls back.
#pragma once

#include "utils/simulator/common/finding.h"

#include <optional>

#pragma GCC visibility push(default)

namespace ferry::sim {

/// No two allocations are closer than this.
inline constexpr uint64_t CheckedGapBytes = 1 << 20;

class Tool {
public:
  virtual ~Tool() = default;
  /// What is at \p Address, such as "byte 8 of 'a' (40 bytes, mapped at app.c:3)". May be empty.
  virtual std::string describe(uint64_t Address) = 0;
  /// The program's line that the calling thread is in, even from a signal handler. May be empty.
  virtual std::string hostPlace() = 0;
};

/// Bytes that a kernel wrote, and that have not been accounted for since.
struct UnsavedWrite {
  uint64_t Address, Bytes;
  /// The kernel, team, thread and line that wrote the first of them, and that line alone.
  std::string Writer, Place;
  /// The symbol of that kernel, and its calls.
  std::string Kernel;
  CallStack Stack;
};

/// One driver's memory. Addresses that are not the driver's are ignored.
class CheckedMemory {
public:
  virtual ~CheckedMemory() = default;
  /// Of the allocation around \p Address, kernels may from now on use only this range.
  virtual void confine(uint64_t Address, uint64_t Bytes) = 0;
  /// Gives what kernels have written in the range, and forgets it. With \p MayBeScratch, it gives
  /// nothing if a kernel or a copy has read some of that.
  virtual std::optional<UnsavedWrite> takeUnsaved(uint64_t Address, uint64_t Bytes,
                                                  bool MayBeScratch) = 0;
  /// The blocks that kernels have allocated and not freed, a finding for each place.
  virtual std::vector<Finding> heapLeaks() = 0;
};

/// Such as "byte 4 of NOUN" or "8 bytes before NOUN", for an object of \p Bytes.
std::string describeOffset(int64_t Offset, uint64_t Bytes, const std::string &Noun);

// What is registered lasts until the process ends.
void registerTool(Tool &Lasting);
void registerMemory(CheckedMemory &Lasting);
/// Null if there is none.
Tool *tool();
std::vector<CheckedMemory *> checkedMemories();

} // namespace ferry::sim

#pragma GCC visibility pop
