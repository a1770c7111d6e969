// With no --offload-arch and no GPU, the wrapper builds for the host device, and says so once.
// REQUIRES: host
// RUN: %ferry-cc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not={{.}}
// CHECK: ferry-cc: note: found no GPU, so building for the host device only; name a GPU with --offload-arch=sm_NN or gfxNNN, or use --jit
// RUN: %ferry-cc %t.o -o %t 2>&1 | count 0
// RUN: %run %t 2>&1 | count 0

// The program says so too when it meets a GPU. One that was meant for the host device does not.
// DEFINE: %{meet} = env -u FERRY_HOST_DEVICES %ferry run --simulate gfx90a -- %t 2>&1
// RUN: %if hsa %{ %{meet} | FileCheck %s --check-prefix=GPU %}
// GPU: warning: using the host device instead of the {{.*}}built on a machine without a GPU; rebuild it with --offload-arch=gfx90a or --jit
// RUN: %if hsa %{ %ferry-cc --offload-arch=host %s -o %t && %{meet} | not grep 'without a GPU' %}
#include <omp.h>

int main(void) {
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  return OnHost;
}
