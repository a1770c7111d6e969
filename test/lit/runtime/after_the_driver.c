// A forked child gets an error with the remedy, and so does an exit handler that outlasts a driver
// that started late. Such a handler may still release data.
// REQUIRES: gpu
// RUN: %compile -O1 %s -o %t && env FERRY_EARLY_START=off %run %t release
// RUN: %if nvidia %{ env FERRY_EARLY_START=off not --crash %run %t launch 2>&1 | FileCheck %s --check-prefix=LATE %} %else %{ env FERRY_EARLY_START=off %run %t launch %}
// LATE: error: target region {{.*}}leave FERRY_EARLY_START on
// RUN: env OMP_TARGET_OFFLOAD=default %run %t fork 2>&1 | FileCheck %s --check-prefix=FORK
// FORK: error: target region {{.*}}fork before the first offload

// With a late start, a program may fork or choose its GPUs first. With an early one, it is told.
// RUN: env FERRY_EARLY_START=off %run %t prepare 2>&1 | count 0
// RUN: %if nvidia %{ env OMP_TARGET_OFFLOAD=default not %run %t prepare 2>&1 | FileCheck %s --check-prefix=EARLY %} %else %{ %run %t prepare %}
// EARLY: warning: {{.*}}changed CUDA_VISIBLE_DEVICES{{.*}}set FERRY_EARLY_START=off
// EARLY: warning: {{.*}}a forked child cannot use its parent's GPU: set FERRY_EARLY_START=off
#include "../Inputs/expect.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char Data[1 << 20];
static void *Raw;

static void launch(void) { targetIsGpu(); }

static void release(void) {
#pragma omp target exit data map(delete : Data)
  omp_target_free(Raw, 0);
}

static int prepareAndFork(void) {
  setenv("CUDA_VISIBLE_DEVICES", "0,-1", 1);
  setenv("ROCR_VISIBLE_DEVICES", "0", 1);
  int Status = 0;
  if (fork() != 0)
    wait(&Status);
  launch();
  EXPECT_EQ(omp_get_num_devices(), 1, "the program's choice of GPUs");
  return Status != 0;
}

int main(int Count, char **Words) {
  const char *Case = Words[Count - 1];
  if (!strcmp(Case, "prepare"))
    return prepareAndFork();
  atexit(strcmp(Case, "launch") ? release : launch);
  launch();
#pragma omp target enter data map(to : Data)
  Raw = omp_target_alloc(200 << 20, 0);
  if (!strcmp(Case, "fork")) {
    if (fork() == 0) {
      launch();
      _Exit(0);
    }
    int Status = 0;
    wait(&Status);
    EXPECT(WIFSIGNALED(Status), "the child's region fails");
    launch();
  }
}
