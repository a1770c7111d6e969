// Each device has its own copy of a global and of a mapped array, and data can
// be copied straight from one device to another.
// REQUIRES: two-devices
// RUN: %compile -O2 -fopenmp-version=52 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { N = 32 };
int offset = 1000;
#pragma omp declare target enter(offset)
static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

int main(void) {
  int a[N], on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  if (on_host)
    return fail("a region ran on the host");
  if (omp_get_num_devices() < 2)
    return fail("there is only one device");
  for (int dev = 1; dev >= 0; dev--) {
    if (omp_target_is_present(a, dev))
      return fail("a mapping on one device shows on another");
#pragma omp target enter data map(alloc : a) device(dev)
#pragma omp target map(alloc : a) map(from : on_host) device(dev)
    {
      on_host = omp_is_initial_device();
      offset += 100 * (dev + 1);
      for (int i = 0; i < N; i++)
        a[i] = offset + i;
    }
    if (on_host)
      return fail("a region ran on the host");
  }
  // The first half of device 1's array replaces the second half of device 0's.
  size_t half = sizeof a / 2;
  if (omp_target_memcpy(omp_get_mapped_ptr(a, 0), omp_get_mapped_ptr(a, 1), half, half, 0, 0, 1))
    return fail("the copy between devices failed");
#pragma omp target exit data map(from : a) device(0)
  for (int i = 0; i < N; i++)
    if (a[i] != (i < N / 2 ? 1100 + i : 1200 + i - N / 2))
      return fail("wrong data on device 0");
#pragma omp target exit data map(from : a) device(1)
  for (int i = 0; i < N; i++)
    if (a[i] != 1200 + i)
      return fail("wrong data on device 1");
  return 0;
}
