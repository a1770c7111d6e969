// 20,000 adjacent blocks are mapped in scrambled order and half are removed. A
// zero-length section finds the block around it without mapping, copying or
// releasing anything, and every remaining block keeps its own contents.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { BLOCKS = 20000, LEN = 4, SCRAMBLE = 7919, SAMPLE = 400 };
static int pool[BLOCKS][LEN];
static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

int main(void) {
  int device = omp_get_default_device();
  for (int i = 0; i < BLOCKS; i++) {
    int b = i * SCRAMBLE % BLOCKS, *block = pool[b];
    block[2] = b;
#pragma omp target enter data map(to : block[0 : LEN])
    block[2] = -1;
  }
  for (int b = 1; b < BLOCKS; b += 2) {
    int *block = pool[b];
#pragma omp target exit data map(release : block[0 : LEN])
  }
  for (int b = 0; b < BLOCKS; b += SAMPLE) {
    int *inside = &pool[b][2], *gone = &pool[b + 1][2], none = 0, on_host = 1;
#pragma omp target enter data map(to : gone[0 : none])
#pragma omp target map(tofrom : inside[0 : none]) map(from : on_host)
    {
      on_host = omp_is_initial_device();
      *inside += BLOCKS;
    }
    if (on_host)
      return fail("a region ran on the host");
    if (*inside != -1)
      return fail("a zero-length section copied data");
  }
  for (int b = 0; b < BLOCKS; b++) {
    int *block = pool[b];
    if ((omp_target_is_present(block + 2, device) != 0) != (b % 2 == 0))
      return fail("the wrong blocks are mapped");
#pragma omp target exit data map(from : block[0 : LEN])
    if (block[2] != (b % 2 ? -1 : b % SAMPLE ? b : b + BLOCKS))
      return fail("a block came back with the wrong contents");
    if (omp_target_is_present(block, device))
      return fail("a block is still mapped");
  }
  return 0;
}
