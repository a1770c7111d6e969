#pragma once

#include <stdint.h>

namespace ferry::device {

/// Where the teams of one launch combine their values. No other launch may use it meanwhile.
/// The counters are zero when the kernel starts, and must be when it ends.
struct ReductionScratch {
  void *Records;
  /// At least 1.
  uint64_t Capacity;
  /// Teams that have reached the reduction. Used only if they outnumber the records.
  uint32_t &Arrived;
  /// Teams whose value is in a record.
  uint32_t &Deposited;
};

/// \p CompiledCapacity is the record count that clang asked the host for.
ReductionScratch reductionScratch(uint32_t CompiledCapacity);

} // namespace ferry::device
