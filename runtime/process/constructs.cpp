#include "runtime/process/constructs.h"

#include "runtime/mapping/shared_memory.h"
#include "runtime/tooling/log.h"
#include "support/errors.h"

namespace ferry {
namespace {

Error issueTarget(Execution &Run, const void *RegionId, const LaunchRequest &Asked,
                  const ItemSource &Items) {
  FERRY_TRY(findCode(Run, RegionId));
  Items.addTo(Run.Work);
  FERRY_TRY(Run.Work.enterRegion());
  Run.Parameters.clear();
  uint64_t UsesAtomics = Run.Code->AtomicParameters;
  for (const MapItem &Item : Run.Work.items()) {
    if (!Item.has(map_type::KernelParameter))
      continue;
    Run.Parameters.addVariable(Run.Work.deviceBase(Item));
    UsesAtomics >>= 1;
    if (UsesAtomics & 1) [[unlikely]]
      Run.Parameters.AllowsFastAtomics &= Run.Work.takesFastAtomics(Item);
  }
  FERRY_TRY(launchKernel(*Run.On, *Run.Code, Asked, Run.Parameters));
  return Run.Work.followKernel();
}

Error issueData(Execution &Run, Episode::Kind Which, const ItemSource &Items) {
  Construct &Work = Run.Work;
  Items.addTo(Work);
  FERRY_TRY(checkRequirements(Run.On->device()));
  if (Which != Episode::EnterData)
    return Which == Episode::ExitData ? Work.exitData() : Work.update();
  FERRY_TRY(Work.enterData());
  for (const MapItem &Item : Work.items())
    if (Item.has(map_type::ReturnsAddress))
      Items.returnAddress(Item, Work.deviceBase(Item));
  return {};
}

/// Other regions may share a deferred stream, so nobody compiles while holding one. A failure here
/// comes again, and is reported, when the region is issued.
void compileAhead(Device &Target, const void *RegionId) {
  if (Expected<Stream *> Own = Target.threadStream(); Own && !(*Own)->Kernels.find(RegionId))
    (void)Runtime::get().findKernel(**Own, RegionId);
}

void logTable(DataEnvironment &Target) {
  if (logs(log_topic::Table))
    Target.printMappings();
}

} // namespace

Error findCode(Execution &Run, const void *RegionId) {
  FERRY_TRY(checkRequirements(Run.On->device()));
  Run.Code = Run.On->Kernels.find(RegionId);
  if (!Run.Code) [[unlikely]] {
    Expected<KernelRef> Found = Runtime::get().findKernel(*Run.On, RegionId);
    if (!Found)
      return Found.takeError();
    Run.Code = std::move(*Found);
  }
  return {};
}

bool runTarget(const Directive &Met, const void *RegionId, const LaunchRequest &Asked,
               const ItemSource &Items) {
  DataEnvironment *Target = Runtime::get().deviceForConstruct(Met.DeviceNumber, Met.Place);
  if (!Target)
    return false;
  if (Met.NoWait && Target->Hardware.MayCompile.load(std::memory_order_relaxed)) [[unlikely]]
    compileAhead(Target->Hardware, RegionId);
  Issue Holder(*Target, Episode::Region, Met.Place, Met.NoWait);
  if (Execution *Run = Holder.execution()) [[likely]] {
    Error Issued = issueTarget(*Run, RegionId, Asked, Items);
    if (Observers) [[unlikely]]
      logTable(*Target);
    Holder.finish(std::move(Issued));
  }
  return true;
}

void runData(const Directive &Met, Episode::Kind Which, const ItemSource &Items) {
  DataEnvironment *Target = Runtime::get().deviceForConstruct(Met.DeviceNumber, Met.Place);
  if (!Target)
    return;
  Issue Holder(*Target, Which, Met.Place, Met.NoWait);
  if (!Holder.execution())
    return;
  Error Issued = issueData(*Holder.execution(), Which, Items);
  if (Issued) [[unlikely]]
    logTable(*Target);
  Holder.finish(std::move(Issued));
}

} // namespace ferry
