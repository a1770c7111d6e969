// One list item appears in two map clauses of a construct, in either order. The
// reference count moves once, and both clauses take effect: to with from acts
// as tofrom, and alloc, release or delete does not cancel a transfer.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { N = 8 };
static int data[N], seed;

#pragma omp begin declare target
static void bump(int *a) {
  for (int i = 0; i < N; i++)
    a[i] = omp_is_initial_device() ? -1 : a[i] + 1;
}
#pragma omp end declare target

static void fill(void) {
  seed += 100;
  for (int i = 0; i < N; i++)
    data[i] = seed + i;
}

static int wrong(const char *clauses) {
  const char *why = NULL;
  for (int i = 0; i < N; i++)
    if (data[i] != seed + i + 1)
      why = data[i] == -1 ? "the region ran on the host" : "a transfer was lost";
  if (!why && omp_target_is_present(data, omp_get_default_device()))
    why = "the item is still mapped";
  if (why)
    fprintf(stderr, "%s: %s\n", clauses, why);
  fill();
  return why != NULL;
}

int main(void) {
  int *a = data;
  fill();
#pragma omp target map(to : a[0 : N]) map(from : a[0 : N])
  bump(a);
  if (wrong("to, from"))
    return 1;
#pragma omp target map(from : a[0 : N]) map(to : a[0 : N])
  bump(a);
  if (wrong("from, to"))
    return 1;
#pragma omp target map(alloc : a[0 : N]) map(tofrom : a[0 : N])
  bump(a);
  if (wrong("alloc, tofrom"))
    return 1;
#pragma omp target enter data map(alloc : a[0 : N]) map(to : a[0 : N])
#pragma omp target
  bump(a);
#pragma omp target exit data map(release : a[0 : N]) map(from : a[0 : N])
  if (wrong("alloc, to / release, from"))
    return 1;
#pragma omp target enter data map(to : a[0 : N]) map(alloc : a[0 : N])
#pragma omp target
  bump(a);
#pragma omp target exit data map(from : a[0 : N]) map(delete : a[0 : N])
  return wrong("to, alloc / from, delete");
}
