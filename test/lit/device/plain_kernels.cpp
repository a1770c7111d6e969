// Bare kernels have the routines of ompx.h and dynamic shared memory. They, constructors and
// destructors may use OpenMP, where each thread is a team of its own.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile-cxx -fopenmp-extensions -O0 %s -o %t && %run %t | FileCheck %s
// RUN: %compile-cxx -fopenmp-extensions -O2 %s -o %t && %run %t | FileCheck %s
// CHECK: destroyed with 45
#include "Inputs/require.h"

#include <ompx.h>

#pragma omp begin declare target
static int sumInParallel(int Mark) {
  REQUIRE(omp_get_level() == 0 && omp_get_thread_num() == 0 && omp_get_num_threads() == 1);
  omp_set_schedule(omp_sched_dynamic, Mark + 1);
  int Sum = 0;
#pragma omp parallel for reduction(+ : Sum) schedule(runtime)
  for (int I = 0; I < 10; ++I) {
    omp_sched_t Kind;
    int Chunk;
    omp_get_schedule(&Kind, &Chunk);
    REQUIRE(omp_get_level() == 1 && Chunk == Mark + 1);
    Sum += I;
  }
  return Sum;
}

static void enter(int &Count) {
#pragma omp critical
  ++Count;
}

struct Global {
  Global() : Sum(sumInParallel(1)) {}
  ~Global() {
    if (!omp_is_initial_device())
      printf("destroyed with %d\n", sumInParallel(2));
  }
  int Sum;
};
Global Object;
#pragma omp end declare target

int main() {
  constexpr int Threads = 8 * 4 * 2;
  int Entered = 0;
#pragma omp target teams ompx_bare num_teams(2, 1, 2) thread_limit(8, 4, 2)                        \
    ompx_dyn_cgroup_mem(Threads * sizeof(int)) map(Entered)
  {
    REQUIRE(ompx_grid_dim_z() == 2 && ompx_block_dim_y() == 4 && ompx_block_id_y() == 0);
    const int Id = ompx_thread_id_x() + 8 * (ompx_thread_id_y() + 4 * ompx_thread_id_z());
    const int Block = ompx_block_id_x() + 2 * ompx_block_id_z();
    int *Shared = static_cast<int *>(llvm_omp_target_dynamic_shared_alloc());
    Shared[Id] = 100 * Block + Id;
    REQUIRE(Object.Sum == 45 && sumInParallel(Id) == 45);
    ompx_sync_block_acq_rel();
    REQUIRE(Shared[Threads - 1 - Id] == 100 * Block + Threads - 1 - Id);

    const uint64_t All = ~0UL >> (64 - __warpSize());
    REQUIRE(ompx_ballot_sync(All, Id % 2) == (All & 0xAAAAAAAAAAAAAAAA));
    const int Source = Id % 16 < 13 ? Id + 3 : Id;
    REQUIRE(ompx::shfl_down_sync(All, Id, 3, 16) == Source);
    REQUIRE(ompx::shfl_down_sync(All, Id + 0.1, 3, 16) == Source + 0.1);
    const int Neighbor = (Id + 16) % __warpSize() < 16 ? Id : Id + 16;
    REQUIRE(ompx::shfl_down_sync(All, Id, 16) == Neighbor);
    enter(Entered);
  }
  EXPECT_NO_FAULT("bare");
  EXPECT_EQ(Entered, 4 * Threads, "critical");

#pragma omp target parallel num_threads(8) ompx_dyn_cgroup_mem(8)
  {
    char *Shared = static_cast<char *>(llvm_omp_target_dynamic_shared_alloc());
    Shared[omp_get_thread_num()] = char(omp_get_thread_num());
#pragma omp barrier
    REQUIRE(Shared[7 - omp_get_thread_num()] == 7 - omp_get_thread_num());
  }
  EXPECT_NO_FAULT("SPMD");
}
