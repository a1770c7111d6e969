// Running a construct, whichever entry point it came through.
#pragma once

#include "runtime/process/execution.h"

namespace ferry {

/// What every construct says, apart from its list items.
struct Directive {
  SourcePlace Place;
  int64_t DeviceNumber;
  bool NoWait;
};

/// A construct's list items, still in the compiler's layout.
class ItemSource {
public:
  virtual void addTo(Construct &Work) const = 0;
  /// Gives the program the device address that a `use_device_ptr` or `use_device_addr` asks for.
  virtual void returnAddress(const MapItem &Item, uintptr_t Device) const = 0;

protected:
  ~ItemSource() = default;
};

/// False if the caller is to run the region on the host.
bool runTarget(const Directive &Met, const void *RegionId, const LaunchRequest &Asked,
               const ItemSource &Items);
/// \p Which is EnterData, ExitData or Update.
void runData(const Directive &Met, Episode::Kind Which, const ItemSource &Items);

/// Sets the Code of \p Run, if its device is fit for the program.
Error findCode(Execution &Run, const void *RegionId);

} // namespace ferry
