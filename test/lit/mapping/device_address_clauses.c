// use_device_ptr and use_device_addr give the address omp_get_mapped_ptr gives,
// also inside a mapping, and is_device_ptr and has_device_addr pass it through
// untranslated. use_device_ptr leaves a pointer with no mapping unchanged.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { N = 32, SKIP = 8 };
static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

int main(void) {
  int device = omp_get_default_device(), on_host = 1;
  int a[N] = {0}, b[N] = {0}, *inside = a + SKIP;
  int *raw = omp_target_alloc(sizeof(int), device), *raw_before = raw;
  void *got_inside, *got_b, *got_raw, *want_inside, *want_b;
  if (!raw)
    return fail("omp_target_alloc failed");

#pragma omp target data map(tofrom : a, b)
  {
    want_inside = omp_get_mapped_ptr(inside, device);
    want_b = omp_get_mapped_ptr(b, device);
#pragma omp target data use_device_ptr(inside, raw) use_device_addr(b)
    {
      got_inside = inside, got_b = b, got_raw = raw;
#pragma omp target is_device_ptr(inside) has_device_addr(b) map(from : on_host)
      {
        on_host = omp_is_initial_device();
        for (int i = 0; i < N - SKIP; i++) {
          inside[i] = i + 1;
          b[i] = -i - 1;
        }
      }
    }
  }
  omp_target_free(raw, device);

  if (on_host)
    return fail("the region ran on the host");
  if (!want_inside || got_inside != want_inside)
    return fail("use_device_ptr gave the wrong address inside a mapping");
  if (!want_b || got_b != want_b)
    return fail("use_device_addr gave the wrong address");
  if (got_raw != raw_before)
    return fail("use_device_ptr changed a pointer that has no mapping");
  for (int i = 0; i < N; i++)
    if (a[i] != (i < SKIP ? 0 : i - SKIP + 1) || b[i] != (i < N - SKIP ? -i - 1 : 0))
      return fail("writes through device addresses went astray");
  return 0;
}
