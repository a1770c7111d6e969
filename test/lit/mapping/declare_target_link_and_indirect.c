// A declare target link variable is on the device only while it is mapped, and
// device functions follow it to each new mapping. The host address of an
// indirect function, passed to a region, calls the device version.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { N = 16 };
int table[N];
#pragma omp declare target link(table)

#pragma omp begin declare target indirect
int twice(int x) { return omp_is_initial_device() ? -1 : 2 * x; }
int square(int x) { return omp_is_initial_device() ? -1 : x * x; }
#pragma omp end declare target

#pragma omp begin declare target
__attribute__((noinline)) int *slot(int i) { return &table[i]; }
#pragma omp end declare target

static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

int main(void) {
  int (*volatile choices[2])(int) = {twice, square};
  int device = omp_get_default_device();
  void *spacers[4];
  for (int pass = 0; pass < 4; pass++) {
    int (*apply)(int) = choices[pass % 2], on_host = 1;
    for (int i = 0; i < N; i++)
      table[i] = i + pass;
#pragma omp target map(tofrom : table, on_host)
    {
      on_host = omp_is_initial_device();
      for (int i = 0; i < N; i++)
        *slot(i) = apply(*slot(i));
    }
    if (on_host)
      return fail("the region ran on the host");
    if (table[0] == -1)
      return fail("an indirect call reached the host version");
    for (int i = 0; i < N; i++)
      if (table[i] != (i + pass) * (pass % 2 ? i + pass : 2))
        return fail("wrong values in the link variable");
    if (omp_target_is_present(table, device))
      return fail("the link variable is still mapped");
    // Likely takes the block just freed, so the next mapping lands elsewhere.
    spacers[pass] = omp_target_alloc(sizeof table, device);
  }
  for (int pass = 0; pass < 4; pass++)
    omp_target_free(spacers[pass], device);
  return 0;
}
