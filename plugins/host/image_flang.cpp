// Linked into each image for the host device. For any device, flang calls the entry points of a
// GPU's runtime. These lead them to libomp.
#include <ferry/flang_abi.h>

using namespace ferry::abi;

extern "C" {
int omp_get_num_teams();
int omp_get_num_threads();
int omp_get_team_num();
int omp_get_thread_num();
int __kmpc_global_thread_num(const void *Where);
void __kmpc_barrier(const void *Where, int Thread);
void __kmpc_fork_call(const void *Where, int Captures, void *Body, ...);
void __kmpc_fork_teams(const void *Where, int Captures, void *Body, ...);
void __kmpc_push_num_teams(const void *Where, int Thread, int Teams, int ThreadLimit);
void __kmpc_push_num_threads(const void *Where, int Thread, int Threads);
}

namespace {

constexpr struct {
  int Flags[4];
  const char *Source;
} Nowhere{{0, 2, 0, 0}, ";unknown;unknown;0;0;;"};

Worker ownTeam() { return {uint64_t(omp_get_team_num()), uint64_t(omp_get_num_teams())}; }
Worker ownThread() { return {uint64_t(omp_get_thread_num()), uint64_t(omp_get_num_threads())}; }

} // namespace

#define FERRY_FLANG_LOOPS(Suffix, T, Chunk)                                                        \
  void __kmpc_for_static_loop_##Suffix(const void *Where, LoopBody<T> Body, void *Captures,        \
                                       T Iterations, T, Chunk OfThreads, uint8_t) {                \
    runChunks(Body, Captures, Iterations, Alone, EqualShares, ownThread(), OfThreads);             \
    __kmpc_barrier(Where, __kmpc_global_thread_num(Where));                                        \
  }                                                                                                \
  void __kmpc_distribute_static_loop_##Suffix(const void *, LoopBody<T> Body, void *Captures,      \
                                              T Iterations, Chunk OfTeams, uint8_t) {              \
    runChunks(Body, Captures, Iterations, ownTeam(), OfTeams, Alone, EqualShares);                 \
  }                                                                                                \
  void __kmpc_distribute_for_static_loop_##Suffix(const void *, LoopBody<T> Body, void *Captures,  \
                                                  T Iterations, T, Chunk OfTeams, Chunk OfThreads, \
                                                  uint8_t) {                                       \
    runChunks(Body, Captures, Iterations, ownTeam(), OfTeams, ownThread(), OfThreads);             \
  }

extern "C" {

FERRY_FLANG_LOOPS(4u, uint32_t, int32_t)
FERRY_FLANG_LOOPS(8u, uint64_t, int64_t)

/// The one thread that there is runs the region.
int __kmpc_target_init(const void *, void *) { return -1; }
void __kmpc_target_deinit() {}

/// A region has at most one capture.
void __kmpc_parallel_60(const void *Where, int Thread, int IsWanted, int Threads, int, void *Body,
                        void *, void **Captures, uint64_t Count, int) {
  if (!IsWanted || Threads > 0)
    __kmpc_push_num_threads(Where, Thread, IsWanted ? Threads : 1);
  __kmpc_fork_call(Where, int(Count), Body, Count ? Captures[0] : nullptr);
}

// The plugins add the calls of the rest.

void __ferry_flang_next_teams(int64_t Teams, int64_t ThreadLimit) {
  __kmpc_push_num_teams(&Nowhere, __kmpc_global_thread_num(&Nowhere), int(Teams), int(ThreadLimit));
}
void __ferry_flang_teams(void *Body, void *Captures) {
  __kmpc_fork_teams(&Nowhere, 1, Body, Captures);
}

} // extern "C"
