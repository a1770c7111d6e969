// With --simulate, the profile counts what kernels do, and names idle lanes and scattered accesses.
// REQUIRES: lazy
// UNSUPPORTED: check, sanitized
// DEFINE: %{profile} = %ferry run --simulate %arch --profile -- %t 2>&1
// RUN: %compile -fopenmp-extensions -O2 -g %s -o %t
// RUN: %{profile} | FileCheck %s --implicit-check-not='In tidy'
// RUN: %compile -fopenmp-extensions -O2 %s -o %t
// RUN: %{profile} | FileCheck %s --check-prefix=PLAIN
// RUN: %ferry run --simulate %arch -- %t 2>&1 | count 0
// RUN: env FERRY_SIM_COUNT=often not %t 2>&1 | grep "FERRY_SIM_COUNT: cannot use 'often'"
#include <ompx.h>

enum { Side = 128 };
static double Matrix[Side][Side], Vector[Side];

// CHECK: counts of {{NVIDIA|AMD}} device 0, in IR instructions
// CHECK-NEXT: Neither these nor the simulator's clock give a GPU's speed
// CHECK-NOT: time
// CHECK: share launches instructions active lanes barriers atomics sectors bytes used kernel
// A row is 32 sectors. A column is 128, of which a quarter is used.
// CHECK-DAG: {{^ *[0-9.]+% +}}3 {{[0-9]+}} 100.0% 0 0 12288 100.0% tidy, line
// CHECK-DAG: {{^ *[0-9.]+% +}}1 {{[0-9]+}} 100.0% 0 0 20480 40.0% transposed, line
// CHECK-DAG: {{^ *[0-9.]+% +}}1 {{[0-9]+}} {{[0-9]\.[0-9]}}% 0 0 128 25.0% lonely, line

static void tidy(void) {
#pragma omp target teams ompx_bare num_teams(Side) thread_limit(Side) map(Matrix)
  Matrix[ompx_block_id_x()][ompx_thread_id_x()] = 1;
}

static void transposed(void) {
  static double Copy[Side][Side];
#pragma omp target teams ompx_bare num_teams(Side) thread_limit(Side) map(Matrix, Copy)
  {
    // CHECK: In transposed, line [[@LINE-2]]:
    // CHECK-NEXT: simulated_profile.c:[[@LINE+2]]: scattered reads: 16384 sectors, where
    // CHECK-SAME: neighbouring addresses would take 4096
    const double Value = Matrix[ompx_thread_id_x()][ompx_block_id_x()];
    // CHECK-NOT: scattered
    Copy[ompx_block_id_x()][ompx_thread_id_x()] = Value;
  }
}

static void lonely(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(Side) map(Vector)
  if (ompx_thread_id_x() == 0)
#pragma nounroll
    for (int I = 0; I < Side; ++I)
      // CHECK: In lonely, line [[@LINE-4]]:
      // CHECK-DAG: simulated_profile.c:[[@LINE-2]]: idle lanes: {{3.1|1.6}}% are active
      // CHECK-DAG: simulated_profile.c:[[@LINE+1]]: idle lanes: {{[1-3]\.[0-9]}}% are active
      Vector[I] = I;
}

// PLAIN: In transposed, line {{[0-9]+}} (build with -g for lines):
// PLAIN-NEXT: scattered reads: 16384 sectors
int main(void) {
  for (int Round = 0; Round < 3; ++Round)
    tidy();
  transposed();
  lonely();
}
