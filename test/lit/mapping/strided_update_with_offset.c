// target update of a strided section a[lower : count : stride] moves exactly
// the elements lower, lower + stride, ... in both directions. The lower bound
// counts elements, not strides.
// UNSUPPORTED: clang-19, clang-20, clang-21
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { N = 40 };

static int in_section(int i, int lower, int count, int stride) {
  return i >= lower && (i - lower) % stride == 0 && (i - lower) / stride < count;
}

static int fail(const char *why, int i) { return fprintf(stderr, "%s (element %d)\n", why, i), 1; }

int main(void) {
  int a[N], seen[N], on_host = 1;
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma omp target enter data map(to : a)
  for (int i = 0; i < N; i++)
    a[i] = 100 + i;
#pragma omp target update to(a[3 : 5 : 2])
#pragma omp target map(alloc : a) map(from : seen, on_host)
  {
    on_host = omp_is_initial_device();
    for (int i = 0; i < N; i++) {
      seen[i] = a[i];
      a[i] = 200 + i;
    }
  }
  if (on_host)
    return fprintf(stderr, "the region ran on the host\n"), 1;
#pragma omp target update from(a[2 : 4 : 5])
#pragma omp target exit data map(delete : a)
  for (int i = 0; i < N; i++) {
    if (seen[i] != (in_section(i, 3, 5, 2) ? 100 + i : i))
      return fail("update to moved the wrong elements", i);
    if (a[i] != (in_section(i, 2, 4, 5) ? 200 + i : 100 + i))
      return fail("update from moved the wrong elements", i);
  }
  return 0;
}
