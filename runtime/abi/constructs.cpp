// The entry points of target, target data, enter data, exit data and update.
#include "runtime/abi/constructs.h"

#include "runtime/abi/map_arguments.h"
#include "runtime/mapping/shared_memory.h"
#include "runtime/tooling/log.h"
#include "support/errors.h"

namespace ferry::abi {
namespace {

/// What __tgt_target_kernel returns. The second makes the program run its host version.
constexpr int Offloaded = 0, RunOnHost = 1;

Error issueTarget(Execution &Run, const void *RegionId, const KernelArguments &Arguments) {
  FERRY_TRY(findCode(Run, RegionId));
  LaunchRequest Asked{Arguments.Teams, Arguments.Threads, Arguments.TripCount,
                      Arguments.DynamicSharedBytes};
  if (Asked.Teams[0] == KernelArguments::NoTeamsConstruct)
    Asked.Teams[0] = 1;
  else // libomp hangs or crashes if it is handed a task while one of its helpers is inside teams.
    Asked.AvoidsCallersThread = Arguments.Flags & KernelArguments::NoWait;
  addItems(Arguments.Maps, Arguments.Count, Run.Work);
  return Run.Work.target(*Run.Code, Asked);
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

int runTarget(const Ident *Location, int64_t DeviceNumber, const void *RegionId,
              const KernelArguments &Arguments) {
  SourcePlace Place = placeOf(Location);
  DataEnvironment *Target = Runtime::get().deviceForConstruct(DeviceNumber, Place);
  if (!Target)
    return RunOnHost;
  const bool NoWait = Arguments.Flags & KernelArguments::NoWait;
  if (NoWait && Target->Hardware.MayCompile.load(std::memory_order_relaxed)) [[unlikely]]
    compileAhead(Target->Hardware, RegionId);
  Issue Holder(*Target, Episode::Region, Place, NoWait);
  if (Execution *Run = Holder.execution()) [[likely]] {
    Error Issued = issueTarget(*Run, RegionId, Arguments);
    if (Observers) [[unlikely]]
      logTable(*Target);
    Holder.finish(std::move(Issued));
  }
  return Offloaded;
}

void runData(const DataDirective &Directive, const Ident *Location, int64_t DeviceNumber,
             int32_t Count, const MapArguments &Maps, bool NoWait) {
  SourcePlace Place = placeOf(Location);
  DataEnvironment *Target = Runtime::get().deviceForConstruct(DeviceNumber, Place);
  if (!Target)
    return;
  Issue Holder(*Target, Directive.Name, Place, NoWait);
  if (!Holder.execution())
    return;
  Construct &Work = Holder.execution()->Work;
  addItems(Maps, Count, Work);
  Error Issued = checkRequirements(Target->Hardware);
  if (!Issued)
    Issued = (Work.*Directive.Step)();
  if (Issued) [[unlikely]]
    logTable(*Target);
  else if (&Directive == &DataBegin)
    for (const MapItem &Item : Work.items())
      if (Item.has(map_type::ReturnsAddress))
        Maps.Bases[Item.Argument] = reinterpret_cast<void *>(Work.deviceBase(Item));
  Holder.finish(std::move(Issued));
}

FERRY_EXPORT int __tgt_target_kernel(const Ident *Location, int64_t DeviceNumber, int32_t, int32_t,
                                     const void *RegionId, const KernelArguments *Arguments) {
  if (Arguments->Version != KernelArguments::CurrentVersion) [[unlikely]] {
    if (!Runtime::get().deviceForConstruct(DeviceNumber, placeOf(Location)))
      return RunOnHost;
    fatalAt(placeOf(Location),
            failure("the region passes its arguments in format {}, and Ferry reads format {}; "
                    "rebuild the program with ferry-cc or clang 22",
                    Arguments->Version, KernelArguments::CurrentVersion));
  }
  return runTarget(Location, DeviceNumber, RegionId, *Arguments);
}

// The nowait forms take four more arguments, for dependences, which clang leaves to libomp.
#define FERRY_DATA_ENTRY(Symbol, Directive, NoWait)                                                \
  FERRY_EXPORT void Symbol(const Ident *Location, int64_t DeviceNumber, int32_t Count,             \
                           void **Bases, void **Begins, const int64_t *Sizes,                      \
                           const uint64_t *Types, const char **Names, void **Mappers) {            \
    runData(Directive, Location, DeviceNumber, Count,                                              \
            {Bases, Begins, Sizes, Types, Names, Mappers}, NoWait);                                \
  }
FERRY_DATA_ENTRY(__tgt_target_data_begin_mapper, DataBegin, false)
FERRY_DATA_ENTRY(__tgt_target_data_end_mapper, DataEnd, false)
FERRY_DATA_ENTRY(__tgt_target_data_update_mapper, DataUpdate, false)
FERRY_DATA_ENTRY(__tgt_target_data_begin_nowait_mapper, DataBegin, true)
FERRY_DATA_ENTRY(__tgt_target_data_end_nowait_mapper, DataEnd, true)
FERRY_DATA_ENTRY(__tgt_target_data_update_nowait_mapper, DataUpdate, true)

} // namespace ferry::abi
