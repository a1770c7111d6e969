// A program may fork, or choose its GPUs, before it offloads. Afterwards, a child may still exit,
// and one that uses its parent's GPU gets an error with the remedy.
// RUN: %compile -O1 %s -o %t
// RUN: %run %t first 2>&1 | not grep ferry
// RUN: %run %t exits 2>&1 | not grep ferry
// RUN: %if gpu %{ %run %t launches 2>&1 | FileCheck %s %} %else %{ %run %t goes-on %}
// RUN: %if gpu %{ %run %t copies 2>&1 | FileCheck %s %}
// CHECK: error: {{.*}}a forked child cannot use its parent's GPU: fork before the first offload

// With an early start, it is told.
// RUN: %if nvidia %{ env FERRY_EARLY_START=on OMP_TARGET_OFFLOAD=default not %run %t first 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EARLY %}
// EARLY: warning: {{.*}}changed CUDA_VISIBLE_DEVICES{{.*}}set FERRY_EARLY_START=off
// EARLY: warning: {{.*}}a forked child cannot use its parent's GPU: {{.*}}FERRY_EARLY_START off
#include "../Inputs/expect.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int Data[16];

static void launch(void) {
  int Value = 1;
#pragma omp target map(tofrom : Value) nowait
  Value += currentProcessor() != HostFallback;
#pragma omp taskwait
  EXPECT_EQ(Value, 2, "a region on the device");
}

static void copy(void) {
#pragma omp target update to(Data)
}

static void nothing(void) {}

static int statusOfChild(void (*Work)(void)) {
  if (fork() == 0) {
    Work();
    exit(0);
  }
  int Status = 0;
  wait(&Status);
  return Status;
}

int main(int Count, char **Words) {
  const char *Case = Words[Count - 1];
  if (!strcmp(Case, "first")) {
    setenv("CUDA_VISIBLE_DEVICES", "0,-1", 1);
    setenv("ROCR_VISIBLE_DEVICES", "0", 1);
    setenv("FERRY_HOST_DEVICES", getenv("FERRY_HOST_DEVICES") ? "1" : "0", 1);
    EXPECT_EQ(statusOfChild(launch), 0, "a worker");
    EXPECT_EQ(omp_get_num_devices(), 1, "the program's choice of GPUs");
  }
  launch();
#pragma omp target enter data map(to : Data)
  if (!strcmp(Case, "launches") || !strcmp(Case, "copies")) {
    const int Status = statusOfChild(strcmp(Case, "copies") ? launch : copy);
    EXPECT(WIFSIGNALED(Status) && WTERMSIG(Status) == SIGABRT, "status %#x", Status);
  } else {
    EXPECT_EQ(statusOfChild(strcmp(Case, "goes-on") ? nothing : launch), 0, "a child");
  }
  launch();
#pragma omp target exit data map(release : Data)
}
