// The entry points that clang no longer calls, and that code generators and tests still do. The
// nowait forms wait for their dependences, and then block.
#include "runtime/abi/constructs.h"
#include "runtime/abi/runtime.h"
#include "runtime/mapping/shared_memory.h"
#include "support/errors.h"

namespace ferry::abi {

namespace {

/// For the calling thread's next launch.
constinit thread_local uint64_t PushedTripCount = 0;

void await(int32_t Count, Dependence *List, int32_t NoAliasCount, Dependence *NoAliasList) {
  if (Count > 0 || NoAliasCount > 0)
    __kmpc_omp_wait_deps(nullptr, __kmpc_global_thread_num(nullptr), Count, List, NoAliasCount,
                         NoAliasList);
}

int launch(const Ident *Location, int64_t Device, const void *RegionId, int32_t Count,
           const MapArguments &Maps, int32_t Teams = -1, int32_t Threads = 0) {
  return runTarget(Location, Device, RegionId,
                   {.Version = KernelArguments::LegacyVersion,
                    .Count = static_cast<uint32_t>(Count),
                    .Maps = Maps,
                    .TripCount = std::exchange(PushedTripCount, 0),
                    .Flags = 0,
                    .Teams = {Teams < 0 ? KernelArguments::NoTeamsConstruct : Teams},
                    .Threads = {static_cast<uint32_t>(std::max(Threads, 0))},
                    .DynamicSharedBytes = 0});
}

} // namespace

// The groups of parameters that the signatures are made of, and the arguments that they give.
#define FERRY_ITEMS                                                                                \
  int32_t Count, void **Bases, void **Begins, const int64_t *Sizes, const uint64_t *Types
#define FERRY_NAMED_ITEMS FERRY_ITEMS, const char **Names, void **Mappers
#define FERRY_PASS_ITEMS                                                                           \
  Count, { Bases, Begins, Sizes, Types, nullptr, nullptr }
#define FERRY_PASS_NAMED_ITEMS                                                                     \
  Count, { Bases, Begins, Sizes, Types, Names, Mappers }
#define FERRY_DEPENDENCES                                                                          \
  int32_t ListCount, Dependence *List, int32_t NoAliasCount, Dependence *NoAliasList
#define FERRY_AWAIT await(ListCount, List, NoAliasCount, NoAliasList)

#define FERRY_DATA_ENTRIES(Symbol, Directive)                                                      \
  FERRY_EXPORT void Symbol(int64_t Device, FERRY_ITEMS) {                                          \
    runData(Directive, nullptr, Device, FERRY_PASS_ITEMS, false);                                  \
  }                                                                                                \
  FERRY_EXPORT void Symbol##_nowait(int64_t Device, FERRY_ITEMS, FERRY_DEPENDENCES) {              \
    FERRY_AWAIT;                                                                                   \
    runData(Directive, nullptr, Device, FERRY_PASS_ITEMS, false);                                  \
  }
FERRY_DATA_ENTRIES(__tgt_target_data_begin, DataBegin)
FERRY_DATA_ENTRIES(__tgt_target_data_end, DataEnd)
FERRY_DATA_ENTRIES(__tgt_target_data_update, DataUpdate)

FERRY_EXPORT int __tgt_target(int64_t Device, const void *RegionId, FERRY_ITEMS) {
  return launch(nullptr, Device, RegionId, FERRY_PASS_ITEMS);
}

FERRY_EXPORT int __tgt_target_nowait(int64_t Device, const void *RegionId, FERRY_ITEMS,
                                     FERRY_DEPENDENCES) {
  FERRY_AWAIT;
  return launch(nullptr, Device, RegionId, FERRY_PASS_ITEMS);
}

FERRY_EXPORT int __tgt_target_mapper(const Ident *Location, int64_t Device, const void *RegionId,
                                     FERRY_NAMED_ITEMS) {
  return launch(Location, Device, RegionId, FERRY_PASS_NAMED_ITEMS);
}

FERRY_EXPORT int __tgt_target_nowait_mapper(const Ident *Location, int64_t Device,
                                            const void *RegionId, FERRY_NAMED_ITEMS,
                                            FERRY_DEPENDENCES) {
  FERRY_AWAIT;
  return launch(Location, Device, RegionId, FERRY_PASS_NAMED_ITEMS);
}

FERRY_EXPORT int __tgt_target_teams(int64_t Device, const void *RegionId, FERRY_ITEMS,
                                    int32_t Teams, int32_t Threads) {
  return launch(nullptr, Device, RegionId, FERRY_PASS_ITEMS, Teams, Threads);
}

FERRY_EXPORT int __tgt_target_teams_nowait(int64_t Device, const void *RegionId, FERRY_ITEMS,
                                           int32_t Teams, int32_t Threads, FERRY_DEPENDENCES) {
  FERRY_AWAIT;
  return launch(nullptr, Device, RegionId, FERRY_PASS_ITEMS, Teams, Threads);
}

FERRY_EXPORT int __tgt_target_teams_mapper(const Ident *Location, int64_t Device,
                                           const void *RegionId, FERRY_NAMED_ITEMS, int32_t Teams,
                                           int32_t Threads) {
  return launch(Location, Device, RegionId, FERRY_PASS_NAMED_ITEMS, Teams, Threads);
}

FERRY_EXPORT int __tgt_target_teams_nowait_mapper(const Ident *Location, int64_t Device,
                                                  const void *RegionId, FERRY_NAMED_ITEMS,
                                                  int32_t Teams, int32_t Threads,
                                                  FERRY_DEPENDENCES) {
  FERRY_AWAIT;
  return launch(Location, Device, RegionId, FERRY_PASS_NAMED_ITEMS, Teams, Threads);
}

FERRY_EXPORT int __tgt_target_kernel_nowait(const Ident *Location, int64_t Device, int32_t Teams,
                                            int32_t Threads, const void *RegionId,
                                            const KernelArguments *Arguments, FERRY_DEPENDENCES) {
  FERRY_AWAIT;
  return __tgt_target_kernel(Location, Device, Teams, Threads, RegionId, Arguments);
}

FERRY_EXPORT void __kmpc_push_target_tripcount(int64_t, uint64_t Iterations) {
  PushedTripCount = Iterations;
}

FERRY_EXPORT void __kmpc_push_target_tripcount_mapper(const Ident *, int64_t, uint64_t Iterations) {
  PushedTripCount = Iterations;
}

/// The call names no library, so the requirement lasts as long as the process.
FERRY_EXPORT void __tgt_register_requires(uint64_t Requirements) {
  if (Requirements & OffloadEntry::ReverseOffload)
    fatal(failure("the program requires reverse_offload, which Ferry does not provide; remove the "
                  "directive"));
  SharedMemoryDemands += (Requirements & UnifiedSharedMemory) != 0;
}

} // namespace ferry::abi
