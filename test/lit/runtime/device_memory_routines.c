// omp_target_memset, _memcpy_rect, _associate_ptr and _memcpy_async work on one
// buffer in turn; the asynchronous copy waits for its depend object. A second
// association is refused, and an impossible allocation returns NULL.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { ROWS = 6, COLS = 10, N = ROWS * COLS };
static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

int main(void) {
  int dev = omp_get_default_device(), host = omp_get_initial_device();
  static int patch[4][5], alias[N], result[N], on_host = 1;
  int *grid = omp_target_alloc(2 * sizeof alias, dev);
  if (!grid || omp_target_memset(grid, 1, sizeof alias, dev) != grid)
    return fail("could not allocate and fill device memory");
  for (int i = 0; i < 20; i++)
    patch[i / 5][i % 5] = i;
  size_t volume[] = {2, 3}, to[] = {3, 4}, from[] = {1, 2};
  size_t to_dims[] = {ROWS, COLS}, from_dims[] = {4, 5};
  if (omp_target_memcpy_rect(grid, patch, sizeof(int), 2, volume, to, from, to_dims, from_dims, dev,
                             host))
    return fail("omp_target_memcpy_rect failed");
  for (int time = 0; time < 2; time++)
    if (omp_target_associate_ptr(alias, grid, sizeof alias, 0, dev))
      return fail("associating a pair, or the same pair again, failed");
  if (!omp_target_associate_ptr(alias, grid + N, sizeof alias, 0, dev))
    return fail("a second buffer was associated with one host pointer");

  omp_depend_t after_kernel;
#pragma omp depobj(after_kernel) depend(inout : alias)
#pragma omp target map(tofrom : alias, on_host) nowait depend(inout : alias)
  {
    on_host = omp_is_initial_device();
    for (int i = 0; i < N; i++)
      alias[i] += 1000;
  }
  if (omp_target_memcpy_async(result, grid, sizeof result, 0, 0, host, dev, 1, &after_kernel))
    return fail("omp_target_memcpy_async failed");
#pragma omp taskwait
  if (on_host)
    return fail("the region ran on the host");
  for (int i = 0; i < N; i++) {
    int r = i / COLS - 3, c = i % COLS - 4;
    int patched = r >= 0 && r < 2 && c >= 0 && c < 3;
    if (result[i] != 1000 + (patched ? patch[r + 1][c + 2] : 0x01010101))
      return fail("wrong contents in the device buffer");
    if (alias[i])
      return fail("an associated array was copied back by a plain map");
  }
  if (omp_target_disassociate_ptr(alias, dev) || omp_target_is_present(alias, dev))
    return fail("the association was not removed");
  omp_target_free(grid, dev);
  if (omp_target_alloc((size_t)1 << 60, dev))
    return fail("an impossible allocation did not return NULL");
  return 0;
}
