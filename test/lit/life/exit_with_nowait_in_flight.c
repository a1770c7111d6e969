// main returns while deferred target regions are still queued or running. The
// runtime must not tear itself down under them: the process ends with main's
// status, without a crash or a hang.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %run %t issued
#include <omp.h>
#include <stdio.h>
#include <time.h>

enum { REGIONS = 64, N = 1024, STEPS = 20000 };
static unsigned blocks[REGIONS][N];

int main(int count, char **words) {
  (void)words;
  int on_host = 1;
#pragma omp target map(from : on_host) nowait
  on_host = omp_is_initial_device();
#pragma omp taskwait
  if (on_host) {
    fprintf(stderr, "the region ran on the host\n");
    return 1;
  }
  for (int r = 0; r < REGIONS; r++) {
    unsigned *block = blocks[r];
#pragma omp target map(tofrom : block[0 : N]) nowait
    for (int i = 1; i < STEPS; i++)
      block[i % N] = block[(i - 1) % N] * 1664525u + 1013904223u;
  }
  // Long enough for every region to have been issued.
  if (count > 1)
    nanosleep(&(struct timespec){.tv_nsec = 150000000}, NULL);
  return 0;
}
