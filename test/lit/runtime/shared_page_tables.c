// A GPU that shares the host's page tables copies any memory without staging. Maps still copy into
// its own memory, unless it has none.
// REQUIRES: once, cuda
// RUN: %ferry-cc -O1 --offload-arch=sm_90 %s -o %t
// DEFINE: %{go} = FERRY_SIM_RECORD=%t.record %ferry run --simulate sm_90 -- %t
// RUN: env FERRY_SIM_PROFILE=pageable %{go} | grep -x copied
// RUN: grep -E '"cuMemcpyDtoHAsync(_v2)?":4\b' %t.record
// RUN: env FERRY_SIM_PROFILE=ats %{go} | grep -x copied
// RUN: grep -E '"cuMemcpyDtoHAsync(_v2)?":1\b' %t.record
// RUN: env FERRY_SIM_PROFILE=ats OMPX_APU_MAPS=on %{go} | grep -x shared
// RUN: env FERRY_SIM_PROFILE=ats,integrated %{go} | grep -x shared
// RUN: env FERRY_SIM_PROFILE=ats,integrated OMPX_APU_MAPS=off %{go} | grep -x copied
// RUN: env FERRY_SIM_PROFILE=integrated %{go} | grep -x copied
#include "../Inputs/expect.h"

enum { Bytes = 4 << 20 };

int main(void) {
  char *Data = calloc(Bytes, 1);
#pragma omp target data map(Data[ : Bytes])
  {
#pragma omp target
    Data[Bytes - 1] = 1;
    puts(Data[Bytes - 1] ? "shared" : "copied");
  }
  EXPECT_EQ(Data[Bytes - 1], 1, "the last byte");
  free(Data);
}
