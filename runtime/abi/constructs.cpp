// The entry points of target, target data, enter data, exit data and update.
#include "runtime/abi/execution.h"
#include "runtime/abi/map_arguments.h"
#include "support/errors.h"

namespace ferry::abi {
namespace {

/// What __tgt_target_kernel returns. The second makes the program run its host version.
constexpr int Offloaded = 0, RunOnHost = 1;

Error issueTarget(Execution &Run, const void *RegionId, const KernelArguments &Arguments) {
  Run.Code = Run.On->Kernels.find(RegionId);
  if (!Run.Code) [[unlikely]] {
    Expected<KernelRef> Found = Runtime::get().findKernel(*Run.On, RegionId);
    if (!Found)
      return Found.takeError();
    Run.Code = std::move(*Found);
  }
  LaunchRequest Asked{Arguments.Teams, Arguments.Threads, Arguments.TripCount,
                      Arguments.DynamicSharedBytes};
  if (Asked.Teams[0] == KernelArguments::NoTeamsConstruct)
    Asked.Teams[0] = 1;
  else // libomp hangs or crashes if it is handed a task while one of its helpers is inside teams.
    Asked.AvoidsCallersThread = Arguments.Flags & KernelArguments::NoWait;
  addItems(Arguments.Maps, Arguments.Count, Run.Work);
  return Run.Work.target(*Run.Code, Asked);
}

struct DataDirective {
  const char *Name;
  Error (Construct::*Step)();
};
constexpr DataDirective Begin{"mapping data", &Construct::enterData},
    End{"unmapping data", &Construct::exitData}, Update{"target update", &Construct::update};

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
  Error Issued = (Work.*Directive.Step)();
  if (!Issued && &Directive == &Begin)
    for (const MapItem &Item : Work.items())
      if (Item.has(map_type::ReturnsAddress))
        Maps.Bases[Item.Argument] = reinterpret_cast<void *>(Work.deviceBase(Item));
  Holder.finish(std::move(Issued));
}

} // namespace

FERRY_EXPORT int __tgt_target_kernel(const Ident *Location, int64_t DeviceNumber, int32_t, int32_t,
                                     const void *RegionId, const KernelArguments *Arguments) {
  SourcePlace Place = placeOf(Location);
  DataEnvironment *Target = Runtime::get().deviceForConstruct(DeviceNumber, Place);
  if (!Target)
    return RunOnHost;
  if (Arguments->Version != KernelArguments::CurrentVersion) [[unlikely]]
    fatalAt(Place, failure("the region passes its arguments in format {}, and Ferry reads format "
                           "{}; rebuild the program with ferry-cc or clang 22",
                           Arguments->Version, KernelArguments::CurrentVersion));
  Issue Holder(*Target, "target region", Place, Arguments->Flags & KernelArguments::NoWait);
  if (Execution *Run = Holder.execution()) [[likely]]
    Holder.finish(issueTarget(*Run, RegionId, *Arguments));
  return Offloaded;
}

// The nowait forms take four more arguments, for dependences, which clang leaves to libomp.
#define FERRY_DATA_ENTRY(Symbol, Directive, NoWait)                                                \
  FERRY_EXPORT void Symbol(const Ident *Location, int64_t DeviceNumber, int32_t Count,             \
                           void **Bases, void **Begins, const int64_t *Sizes,                      \
                           const uint64_t *Types, const char **Names, void **Mappers) {            \
    runData(Directive, Location, DeviceNumber, Count,                                              \
            {Bases, Begins, Sizes, Types, Names, Mappers}, NoWait);                                \
  }
FERRY_DATA_ENTRY(__tgt_target_data_begin_mapper, Begin, false)
FERRY_DATA_ENTRY(__tgt_target_data_end_mapper, End, false)
FERRY_DATA_ENTRY(__tgt_target_data_update_mapper, Update, false)
FERRY_DATA_ENTRY(__tgt_target_data_begin_nowait_mapper, Begin, true)
FERRY_DATA_ENTRY(__tgt_target_data_end_nowait_mapper, End, true)
FERRY_DATA_ENTRY(__tgt_target_data_update_nowait_mapper, Update, true)

} // namespace ferry::abi
