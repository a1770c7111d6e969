// Data larger than the device streams through it, whatever share of it one region needs.
// REQUIRES: simulated
// UNSUPPORTED: check
// RUN: %compile -O2 %s -o %t
// DEFINE: %{run} = env FERRY_SIM_MEMORY=24M LIBOMPTARGET_HEAP_SIZE=1M %run %t
// RUN: %{run} 100 400
// RUN: %{run} 3000 16
// RUN: %{run} 8000 6

// One that can never fit is still an error.
// RUN: not --crash %{run} 16000 3 2>&1 | FileCheck %s
// CHECK: error: target region {{.*}}mapping
#include "../Inputs/expect.h"

int main(int Count, char **Words) {
  EXPECT_EQ(Count, 3, "KiB of an array, and the number of regions");
  const long Bytes = strtol(Words[1], NULL, 10) << 10, Regions = strtol(Words[2], NULL, 10);
  char *Inputs = calloc(Regions, Bytes), *Outputs = calloc(Regions, Bytes);
  for (long Region = 0; Region < Regions; ++Region) {
    char *In = Inputs + Region * Bytes, *Out = Outputs + Region * Bytes;
    In[Bytes - 1] = Region % 100;
#pragma omp target nowait map(to : In[0 : Bytes]) map(from : Out[0 : Bytes])
    Out[0] = In[Bytes - 1] + 1;
  }
  // A region that the thread waits for gets its turn too.
  char *Own = calloc(1, Bytes);
#pragma omp target map(Own[0 : Bytes])
  Own[0] = 1;
#pragma omp taskwait
  for (long Region = 0; Region < Regions; ++Region)
    EXPECT_EQ(Outputs[Region * Bytes], Region % 100 + Own[0], "region %ld", Region);
}
