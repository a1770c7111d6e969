// With any predefined allocator, a variable or a private copy is its thread's or its team's own,
// holds its first value, and is aligned as asked.
// UNSUPPORTED: eager
// RUN: %compile -fopenmp-version=52 -O0 %s -o %t && %run %t
// RUN: %compile -fopenmp-version=52 -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <stdint.h>

enum { Threads = 40 };

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CHECK(Allocator)                                                                           \
  {                                                                                                \
    int Gain = 7 * One, Taps[3] = {2, 3, 5}, Seen[Threads] = {0}, Bins[4] = {0};                   \
    int Own = 0, Last = 0, Sum = 0;                                                                \
    PRAGMA(omp target uses_allocators(Allocator) firstprivate(Gain, Taps)                          \
           allocate(Allocator : Gain, Taps))                                                       \
    PRAGMA(omp parallel for)                                                                       \
    for (int I = 0; I < Threads; ++I)                                                              \
      Seen[I] = Gain * Taps[I % 3];                                                                \
    for (int I = 0; I < Threads; ++I)                                                              \
      EXPECT_EQ(Seen[I], 7 * Taps[I % 3], "firstprivate, " #Allocator);                            \
    if ((Allocator) == omp_const_mem_alloc)                                                        \
      return;                                                                                      \
    PRAGMA(omp target teams num_teams(2) uses_allocators(Allocator) reduction(+ : Bins)            \
           allocate(Allocator : Bins))                                                             \
    for (int I = 0; I < 4; ++I)                                                                    \
      Bins[I] += I;                                                                                \
    EXPECT_EQ(Bins[3], 6, "a teams reduction, " #Allocator);                                       \
    PRAGMA(omp target uses_allocators(Allocator) map(Last, Sum))                                   \
    PRAGMA(omp parallel for num_threads(Threads) private(Own) lastprivate(Last) reduction(+ : Sum) \
           allocate(Allocator : Own, Last, Sum))                                                   \
    for (int I = 0; I < Threads; ++I) {                                                            \
      int Local = 2 * I;                                                                           \
      PRAGMA(omp allocate(Local) allocator(Allocator) align(128))                                  \
      Own = Last = I;                                                                              \
      Sum += *(int *)escape(&Own) + *(int *)escape(&Local) + (uintptr_t)escape(&Local) % 128;      \
    }                                                                                              \
    EXPECT_EQ(Last, Threads - 1, "lastprivate, " #Allocator);                                      \
    EXPECT_EQ(Sum, 3 * Threads * (Threads - 1) / 2, "a thread's variables, " #Allocator);          \
  }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

static void inConstantMemory(int One) { CHECK(omp_const_mem_alloc) }
static void inLargeMemory(int One) { CHECK(omp_large_cap_mem_alloc) }
static void inGroupsMemory(int One) { CHECK(omp_cgroup_mem_alloc) }
static void inTeamsMemory(int One) { CHECK(omp_pteam_mem_alloc) }

static void teamsVariables(void) {
  int Wrong = 0;
#pragma omp target teams num_teams(2) uses_allocators(omp_pteam_mem_alloc, omp_cgroup_mem_alloc)   \
    reduction(+ : Wrong)
  {
    int Tile[Threads], Team = omp_get_team_num();
    _Alignas(256) char Aligned[3];
#pragma omp allocate(Tile) allocator(omp_pteam_mem_alloc)
#pragma omp allocate(Team) allocator(omp_cgroup_mem_alloc)
#pragma omp parallel for
    for (int I = 0; I < Threads; ++I)
      Tile[I] = Team + (uintptr_t)escape(Aligned) % 256;
    for (int I = 0; I < Threads; ++I)
      Wrong += Tile[I] != omp_get_team_num();
  }
  EXPECT_EQ(Wrong, 0, "a team's variables");
}

int main(int One, char **Arguments) {
  (void)Arguments;
  inConstantMemory(One);
  inLargeMemory(One);
  inGroupsMemory(One);
  inTeamsMemory(One);
  teamsVariables();
}
