// An exit handler can offload, though it is older than the driver's start. If a driver's shutdown
// cannot be held back, the handler gets an error with the remedy, and may still release data.
// REQUIRES: gpu
// RUN: %compile -O1 %s -o %t && %run %t launch
// DEFINE: %{early} = env FERRY_SIM_PROFILE=early-shutdown
// RUN: %if nvidia && simulated %{ %{early} %run %t release %}
// RUN: %if nvidia && simulated %{ %{early} not --crash %run %t launch 2>&1 | FileCheck %s %}
// CHECK: error: target region {{.*}}has shut down before this exit handler{{.*}}FERRY_EARLY_START=on
// RUN: %if nvidia && simulated %{ %{early} FERRY_EARLY_START=on %run %t launch %}
#include "../Inputs/expect.h"

#include <string.h>

static char Data[1 << 20];
static void *Raw;

static void launch(void) { targetIsGpu(); }

static void release(void) {
#pragma omp target exit data map(delete : Data)
  omp_target_free(Raw, 0);
}

int main(int Count, char **Words) {
  atexit(strcmp(Words[Count - 1], "launch") ? release : launch);
  launch();
#pragma omp target enter data map(to : Data)
  Raw = omp_target_alloc(200 << 20, 0);
}
