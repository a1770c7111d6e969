// How a team leaves its value in a reduction's records. One thread of each team does this.
#pragma once

#include "runtime/gpu/openmp/reduction_scratch.h"

namespace ferry::device {

struct RecordClaim {
  uint32_t Index;
  /// Otherwise the record holds other teams' value, with which the caller combines its own.
  bool IsEmpty;
};

/// The record is the caller's until it calls finishDeposit().
RecordClaim claimRecord(const ReductionScratch &Scratch);
/// Returns whether every other team has finished already. If so, the caller may read all records.
bool finishDeposit(const ReductionScratch &Scratch);

uint32_t recordsInUse(const ReductionScratch &Scratch);

} // namespace ferry::device
