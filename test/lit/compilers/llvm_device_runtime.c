// A program with LLVM's own device runtime runs on Ferry's host runtime, from many threads at once.
// REQUIRES: gpu, has-clang-19
// RUN: %clang-19 -O2 -fopenmp-version=52 -Wl,-rpath,%build/lib %s -o %t && %run %t plain 8 5
// RUN: %if simulated %{ %clang-19 -O2 -fopenmp-version=52 -Wl,-rpath,%build/lib -fopenmp-target-jit %s -o %t && %run %t openmp 2 2 %}
#include "../concurrency/Inputs/launchers.h"

enum { Count = 1000, Rows = 3, Columns = 100 };

#pragma omp begin declare target
int Offset = 5;
void *__llvm_omp_indirect_call_lookup(void *OnHost);
#pragma omp end declare target

int addOffset(int Value) { return Value + Offset; }
#pragma omp declare target enter(addOffset) indirect

static void reduce(int Seed) {
  long Sum = 0;
#pragma omp target teams distribute parallel for num_teams(5) reduction(+ : Sum)
  for (int At = 0; At < Count; ++At)
    Sum += At + Seed;
  EXPECT_EQ(Sum, Count * (Count - 1) / 2 + Count * Seed, "the reduction of launch %d", Seed);
}

static void shareOnHeap(int Seed) {
  int Sums[Rows];
#pragma omp target teams distribute num_teams(Rows) map(from : Sums)
  for (int Row = 0; Row < Rows; ++Row) {
    int *Cells = escape(malloc(Columns * sizeof *Cells)), Sum = 0;
    stayGeneric();
#pragma omp parallel for
    for (int At = 0; At < Columns; ++At)
      Cells[At] = Seed + Row;
    for (int At = 0; At < Columns; ++At)
      Sum += Cells[At];
    Sums[Row] = Sum;
    free(Cells);
  }
  for (int Row = 0; Row < Rows; ++Row)
    EXPECT_EQ(Sums[Row], Columns * (Seed + Row), "row %d of launch %d", Row, Seed);
}

/// Clang 23 makes this look-up for every call through a pointer.
static void callHostsPointer(int Seed) {
  const size_t OnHost = (size_t)addOffset;
  int Result = 0, Device = -1;
#pragma omp target map(from : Result, Device)
  {
#if defined(__NVPTX__) || defined(__AMDGCN__)
    Result = ((int (*)(int))__llvm_omp_indirect_call_lookup((void *)OnHost))(Seed);
#else
    Result = !OnHost + 0 * Seed;
#endif
    Device = omp_get_device_num();
  }
  EXPECT_EQ(Result, Seed + 5, "the call of launch %d", Seed);
  EXPECT_EQ(Device, omp_get_default_device(), "the device of launch %d", Seed);
}

static void launch(int Seed) {
  reduce(Seed);
  shareOnHeap(Seed);
  callHostsPointer(Seed);
}

int main(int Argc, char **Argv) {
  EXPECT(targetIsGpu(), "a GPU");
  return launchFromThreads(Argc, Argv, launch);
}
