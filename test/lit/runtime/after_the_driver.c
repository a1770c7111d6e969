// An exit handler that outlasts the driver may release data; other work there, or in a forked
// child, gets an error with the remedy.
// REQUIRES: gpu
// RUN: %compile -O1 %s -o %t && %run %t release
// RUN: not --crash %run %t launch 2>&1 | FileCheck %s --check-prefix=LATE
// LATE: error: target region {{.*}}offload once before they are set up
// RUN: %run %t fork 2>&1 | FileCheck %s --check-prefix=FORK
// FORK: error: target region {{.*}}fork before the first offload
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

int main(int Count, char **Words) {
  const char *Case = Words[Count - 1];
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
