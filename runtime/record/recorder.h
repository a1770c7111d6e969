// FERRY_RECORD: saves a launch for `ferry replay`. Everything here is thread-safe.
#pragma once

#include "runtime/launch/grid.h"
#include "runtime/mapping/construct.h"

namespace ferry::record {

/// \p Chosen lasts until the process ends.
Error startRecorder(const RecordSettings &Chosen);

/// Counts a launch of \p Code. Gives its number if it is to be recorded, and else zero.
uint64_t numberIfWanted(const Kernel &Code);

/// A region whose data is on its way to the device.
struct Region {
  Construct &Work;
  const Kernel &Code;
  const LaunchRequest &Asked;
  SourcePlace Place;
  uint64_t Number;
};

/// Saves the launch, calls \p Launch, waits for the kernel, and saves its results. Only the
/// device's failures are errors: a record that cannot be written is no reason to end a long run.
Error recordAround(const Region &Wanted, absl::FunctionRef<Error()> Launch);

} // namespace ferry::record
