// The entry points of target, target data, enter data, exit data and update.
#include "runtime/process/constructs.h"
#include "runtime/abi/map_arguments.h"
#include "runtime/abi/strided_descriptors.h"
#include "runtime/deferred/dispatch.h"
#include "support/errors.h"

namespace ferry::abi {
namespace {

/// What __tgt_target_kernel returns. The second makes the program run its host version.
constexpr int Offloaded = 0, RunOnHost = 1;

/// A nowait construct is no job's in a final task, or in a binary that has registered no device
/// code. It then runs to its end, in the task that libomp has made for it.
bool isDeferred(bool NoWait) { return NoWait && deferred::Describing; }

void meetData(const Directive &Met, Episode::Kind Which, const MapArguments &Maps, uint32_t Count) {
  if (Which == Episode::Update && Maps.Names) [[unlikely]]
    if (Error Failure = refuseLostSteps(Maps, Count);
        Failure && Runtime::get().deviceForConstruct(Met.DeviceNumber, Met.Place))
      fatalAt(Met.Place, std::move(Failure));
  const auto Run = isDeferred(Met.NoWait) ? deferred::describeData : runData;
  Run(Met, Which, ClangItems(Maps, Count));
}

} // namespace

FERRY_EXPORT int __tgt_target_kernel(const Ident *Location, int64_t DeviceNumber, int32_t, int32_t,
                                     const void *RegionId, const KernelArguments *Arguments) {
  // A static library may have brought another compiler's regions in, so each says for itself.
  const auto *Like =
      std::ranges::find(Compilers, Arguments->Version, &CompilerAbi::ArgumentsFormat);
  if (Like == Compilers.end()) [[unlikely]] {
    if (!Runtime::get().deviceForConstruct(DeviceNumber, placeOf(Location)))
      return RunOnHost;
    fatalAt(placeOf(Location),
            failure("the region passes its arguments in format {}, which is not that of {}; "
                    "rebuild the program with ferry-cc",
                    Arguments->Version, nameCompilers()));
  }
  const bool NoWait = Arguments->Flags & KernelArguments::NoWait;
  LaunchRequest Asked{Arguments->Teams, Arguments->Threads, Arguments->TripCount,
                      Arguments->DynamicSharedBytes};
  Asked.Convention = Like->Kernels;
  // The last item then only keeps the launch environment's place.
  const uint32_t Count =
      Arguments->Count - (Like->Kernels == KernelConvention::EnvironmentLast && Arguments->Count);
  if (Asked.Teams[0] == KernelArguments::NoTeamsConstruct)
    Asked.Teams[0] = 1;
  else // Any other nowait region may be on a hidden helper, where teams make libomp hang or crash.
    Asked.AvoidsCallersThread = NoWait && !isDeferred(NoWait);
  const auto Run = isDeferred(NoWait) ? deferred::describeTarget : runTarget;
  return Run({placeOf(Location), DeviceNumber, NoWait}, RegionId, Asked,
             ClangItems(Arguments->Maps, Count))
             ? Offloaded
             : RunOnHost;
}

/// libomp calls this for a task that a runtime has left it to poll. Ferry leaves none.
FERRY_EXPORT void __tgt_target_nowait_query(void **) {}

/// Clang 23's kernels for the host ask this where a virtual table is. The host's own will do.
FERRY_EXPORT void *__llvm_omp_indirect_call_lookup(void *OnHost) { return OnHost; }

// The nowait forms take four more arguments, for dependences, which clang leaves to libomp.
#define FERRY_DATA_ENTRY(Symbol, Name, NoWait)                                                     \
  FERRY_EXPORT void Symbol(const Ident *Location, int64_t DeviceNumber, int32_t Count,             \
                           void **Bases, void **Begins, const int64_t *Sizes,                      \
                           const uint64_t *Types, const char **Names, void **Mappers) {            \
    meetData({placeOf(Location), DeviceNumber, NoWait}, Episode::Name,                             \
             {Bases, Begins, Sizes, Types, Names, Mappers}, Count);                                \
  }
FERRY_DATA_ENTRY(__tgt_target_data_begin_mapper, EnterData, false)
FERRY_DATA_ENTRY(__tgt_target_data_end_mapper, ExitData, false)
FERRY_DATA_ENTRY(__tgt_target_data_update_mapper, Update, false)
FERRY_DATA_ENTRY(__tgt_target_data_begin_nowait_mapper, EnterData, true)
FERRY_DATA_ENTRY(__tgt_target_data_end_nowait_mapper, ExitData, true)
FERRY_DATA_ENTRY(__tgt_target_data_update_nowait_mapper, Update, true)

} // namespace ferry::abi
