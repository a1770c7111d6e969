// Running a construct to its end on the calling thread, whichever entry point it came through.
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
  /// Where addTo() has the program's mappers read.
  virtual std::vector<const void *> objectsWithMappers() const = 0;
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

/// Lends \p Steps, which give an Error, an Execution that has started on the thread's stream.
template <typename Function>
void runNow(DataEnvironment &Target, Episode::Kind Which, const Directive &Met, Function &&Steps) {
  Expected<Stream *> Own = Target.Hardware.threadStream();
  std::unique_ptr<Scratch> Lent;
  if (Own && !(*Own)->SpareScratch.empty()) [[likely]] {
    Lent = std::move((*Own)->SpareScratch.back());
    (*Own)->SpareScratch.pop_back();
  } else {
    Lent = std::make_unique<Execution>();
  }
  auto &Run = static_cast<Execution &>(*Lent);
  Run.describe(Target, Which, Met.Place, Met.NoWait);
  Run.begin(*Run.require(std::move(Own)));
  Run.start();
  Run.require(Steps(Run));
  Run.end();
  Run.On->SpareScratch.push_back(std::move(Lent));
}

} // namespace ferry
