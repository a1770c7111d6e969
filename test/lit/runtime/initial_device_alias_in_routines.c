// Device number -1 (omp_initial_device in OpenMP 5.2) names the host in the
// device memory routines, just as omp_get_initial_device() does.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { HOST = -1, N = 16 };
static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

static int round_trip(int host) {
  int dev = omp_get_default_device(), on_host = 1;
  int *near = omp_target_alloc(N * sizeof(int), host);
  int *far = omp_target_alloc(N * sizeof(int), dev);
  if (!near || !far)
    return fail("omp_target_alloc returned NULL");
  for (int i = 0; i < N; i++)
    near[i] = i;
  if (!omp_target_is_present(near, host))
    return fail("host memory is not present on the host");
  if (omp_get_mapped_ptr(near, host) != near)
    return fail("omp_get_mapped_ptr changed a pointer for the host");
  if (omp_target_memcpy(far, near, N * sizeof(int), 0, 0, dev, host))
    return fail("the copy from the host failed");
#pragma omp target is_device_ptr(far) map(from : on_host)
  {
    on_host = omp_is_initial_device();
    for (int i = 0; i < N; i++)
      far[i] += 50;
  }
  if (on_host)
    return fail("the region ran on the host");
  if (omp_target_memcpy(near, far, N * sizeof(int), 0, 0, host, dev))
    return fail("the copy to the host failed");
  for (int i = 0; i < N; i++)
    if (near[i] != i + 50)
      return fail("wrong data after the round trip");
  omp_target_free(far, dev);
  omp_target_free(near, host);
  return 0;
}

int main(void) { return round_trip(omp_get_initial_device()) || round_trip(HOST); }
