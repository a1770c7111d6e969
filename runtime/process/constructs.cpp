#include "runtime/process/constructs.h"

#include "runtime/mapping/shared_memory.h"
#include "support/errors.h"

namespace ferry {

bool runTarget(const Directive &Met, const void *RegionId, const LaunchRequest &Asked,
               const ItemSource &Items) {
  DataEnvironment *Target = Runtime::get().deviceForConstruct(Met.DeviceNumber, Met.Place);
  if (!Target)
    return false;
  runNow(*Target, Episode::Region, Met, [&](Execution &Run) -> Error {
    FERRY_TRY(Run.findCode(RegionId));
    Items.addTo(Run.Work);
    FERRY_TRY(Run.issue(Asked));
    return Run.wait();
  });
  return true;
}

void runData(const Directive &Met, Episode::Kind Which, const ItemSource &Items) {
  DataEnvironment *Target = Runtime::get().deviceForConstruct(Met.DeviceNumber, Met.Place);
  if (!Target)
    return;
  runNow(*Target, Which, Met, [&](Execution &Run) -> Error {
    Items.addTo(Run.Work);
    FERRY_TRY(Run.issue({}));
    for (const MapItem &Item : Run.Work.items())
      if (Item.has(map_type::ReturnsAddress) && Which == Episode::EnterData)
        Items.returnAddress(Item, Item.has(map_type::NullIfAbsent) && !Run.Work.mappingOf(Item) &&
                                          !sharesHostMemory(Target->Hardware)
                                      ? 0
                                      : Run.Work.deviceBase(Item));
    return Run.wait();
  });
}

} // namespace ferry
