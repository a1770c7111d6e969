// Many host threads launch one generic kernel at once, and each launch's teams see only their own
// local variables and run only their own parallel regions.
// UNSUPPORTED: eager && !exhaustive
// REQUIRES: threads
// RUN: %compile -DWARP_SIZE=%warp-size -O0 %s -o %t
// RUN: %run %t plain 1 %if check || thread %{4%} && %run %t plain 8 %if check || thread %{4%}
// RUN: %run %t plain 64 %if check || thread %{1%} %else %{%if amd %{10%}%}
// RUN: %run %t openmp 1 %if check || thread %{4%} && %run %t openmp 8 %if check || thread %{4%}
// RUN: %run %t openmp 64 %if check || thread %{1%} %else %{%if amd %{10%}%}
// RUN: %compile -DWARP_SIZE=%warp-size -O2 %s -o %t
// RUN: %run %t plain 1 %if check || thread %{4%} && %run %t plain 8 %if check || thread %{4%}
// RUN: %run %t plain 64 %if check || thread %{1%} %else %{%if amd %{10%}%}
// RUN: %run %t openmp 1 %if check || thread %{4%} && %run %t openmp 8 %if check || thread %{4%}
// RUN: %run %t openmp 64 %if check || thread %{1%} %else %{%if amd %{10%}%}
// RUN: %compile -DWARP_SIZE=%warp-size -O2 -DLOWERED %s -o %t
// RUN: %run %t plain 8 %if check || thread %{4%} && %run %t openmp 8 %if check || thread %{4%}
// Simulated wavefronts cost several times as much as warps, so 64 threads launch fewer there.
// The checker and ThreadSanitizer see a race without its having to strike.
#include "Inputs/launchers.h"

enum { Rows = 2, TwoWarps = 2 * WARP_SIZE, Columns = TwoWarps + 16 };

struct Row {
  int Sum;
  int Fillers, Summers;
  enum Processor Where;
};

static void launch(int Seed) {
  struct Row Result[Rows];
#pragma omp target teams distribute num_teams(Rows) thread_limit(TwoWarps) map(from : Result)
  for (int R = 0; R < Rows; ++R) {
    int Local[Columns], Base = 1000 * Seed + 100 * R, Sum = 0;
#pragma omp parallel for schedule(static)
    for (int C = 0; C < Columns; ++C) {
      Local[C] = Base + C;
      if (C == Columns - 1)
        Result[R].Fillers = omp_get_thread_num() + 1;
    }
#ifndef LOWERED
    stayGeneric();
#endif
    Base = Local[Columns - 1];
#pragma omp parallel for schedule(static) reduction(+ : Sum)
    for (int C = 0; C < Columns; ++C) {
      Sum += Local[Columns - 1 - C] + Base;
      if (C == Columns - 1)
        Result[R].Summers = omp_get_thread_num() + 1;
    }
    Result[R].Sum = Sum;
    Result[R].Where = currentProcessor();
  }

  for (int R = 0; R < Rows; ++R) {
    const int Base = 1000 * Seed + 100 * R;
    EXPECT_EQ(Result[R].Sum, 2 * Columns * Base + 3 * Columns * (Columns - 1) / 2,
              "launch %d, row %d", Seed, R);
    EXPECT(Result[R].Where != HostFallback, "launch %d", Seed);
    // The loop's last iteration falls to the last worker.
    if (Result[R].Where == Gpu)
      EXPECT(Result[R].Fillers >= TwoWarps && Result[R].Summers >= TwoWarps,
             "%d and %d workers ran the regions", Result[R].Fillers, Result[R].Summers);
  }
}

int main(int Argc, char **Argv) { return launchFromThreads(Argc, Argv, launch); }
