#pragma once

#include <ferry/device_abi.h>

namespace ferry::device {

/// Where the teams of one launch combine their values. No other launch may use it meanwhile.
/// The counters are zero when the kernel starts, and must be when it ends.
struct ReductionScratch {
  void *Records;
  /// A power of two. There are that many records, or else one for each team.
  uint32_t Capacity;
  /// Teams that have reached the reduction. Used only if they outnumber the records.
  uint32_t &Arrived;
  /// Teams whose value is in a record.
  uint32_t &Deposited;
};

/// \p CompiledCapacity is the record count that clang asked the host for.
ReductionScratch reductionScratch(abi::LaunchEnvironment &Launch, uint32_t RecordBytes,
                                  uint32_t CompiledCapacity);

} // namespace ferry::device
