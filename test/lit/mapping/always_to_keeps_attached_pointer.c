// Refreshing a mapped struct with target update or map(always, to) copies every
// part except its attached pointer, which keeps pointing at device storage.
// Copying the struct back leaves the host's pointer alone too.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 16 };
static int storage[N];
static struct view {
  int before, *data, after;
} view = {1, storage, 2};

// Compares the pointer instead of following it, so a bad one cannot crash.
static int check(const char *how, uintptr_t attached) {
  int on_host = 1, scalars = 0;
  uintptr_t seen = 0;
#pragma omp target map(alloc : view) map(from : on_host, scalars, seen)
  {
    on_host = omp_is_initial_device();
    scalars = view.before + view.after;
    seen = (uintptr_t)view.data;
  }
  const char *why = on_host                               ? "the region ran on the host"
                    : scalars != view.before + view.after ? "members are stale"
                    : seen != attached                    ? "the device pointer is not attached"
                                                          : NULL;
  if (why)
    fprintf(stderr, "after %s: %s\n", how, why);
  return why != NULL;
}

int main(void) {
#pragma omp target enter data map(to : view)
#pragma omp target enter data map(to : view.data[0 : N])
  uintptr_t attached = (uintptr_t)omp_get_mapped_ptr(storage, omp_get_default_device());
  if (check("enter data", attached))
    return 1;
  view.before = 10, view.after = 20;
#pragma omp target update to(view)
  if (check("target update", attached))
    return 1;
  view.before = 100, view.after = 200;
#pragma omp target enter data map(always, to : view)
  if (check("map(always, to)", attached))
    return 1;
#pragma omp target exit data map(always, from : view)
  if (view.data != storage)
    return fprintf(stderr, "a device address reached the host struct\n"), 1;
#pragma omp target exit data map(release : view.data[0 : N])
#pragma omp target exit data map(release : view)
  return 0;
}
