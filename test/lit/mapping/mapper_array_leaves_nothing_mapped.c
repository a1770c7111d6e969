// An array of structs goes through a user-defined mapper on a target construct.
// Afterwards neither the array nor any payload is mapped, so a second pass sees
// the host's new values.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { ROWS = 5, LEN = 8 };
struct row {
  int length, scale, *items;
};
#pragma omp declare mapper(struct row r) map(r, r.items[0 : r.length])

static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

int main(void) {
  static int payload[ROWS][LEN];
  static struct row rows[ROWS];
  int device = omp_get_default_device();
  for (int pass = 1; pass <= 2; pass++) {
    int on_host = 1;
    for (int r = 0; r < ROWS; r++) {
      rows[r] = (struct row){LEN - r, pass + r, payload[r]};
      for (int i = 0; i < LEN; i++)
        payload[r][i] = i + pass;
    }
#pragma omp target map(tofrom : rows[0 : ROWS], on_host)
    {
      on_host = omp_is_initial_device();
      for (int r = 0; r < ROWS; r++)
        for (int i = 0; i < rows[r].length; i++)
          rows[r].items[i] *= rows[r].scale;
    }
    if (on_host)
      return fail("the region ran on the host");
    for (int r = 0; r < ROWS; r++) {
      if (rows[r].items != payload[r])
        return fail("a host pointer was overwritten");
      for (int i = 0; i < LEN; i++)
        if (payload[r][i] != (i + pass) * (i < LEN - r ? pass + r : 1))
          return fail("wrong payload after the region");
      if (omp_target_is_present(&rows[r], device))
        return fail("the array of structs is still mapped");
      if (omp_target_is_present(payload[r], device))
        return fail("a payload is still mapped");
    }
  }
  return 0;
}
