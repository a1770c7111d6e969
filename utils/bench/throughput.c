// Kernels and copies that are bound by memory, from one thread. The size is that of an array, in
// bytes. harness.h has the command line.
#include "offload.h"

static double *a, *b, *c;
static int count;

static double *mapped_array(double value) {
  double *array = malloc(count * sizeof *array);
  for (int i = 0; i < count; i++)
    array[i] = value;
#pragma omp target enter data map(to : array[0 : count])
  return array;
}

static void map_one(long bytes) {
  count = (int)((bytes + sizeof *a - 1) / sizeof *a);
  a = mapped_array(1);
}

static void map_three(long bytes) {
  map_one(bytes);
  b = mapped_array(2);
  c = mapped_array(3);
}

static double last_on_device(void) {
  a[count - 1] = 0;
#pragma omp target update from(a[count - 1 : 1])
  return a[count - 1];
}

static int triad(long n) {
  for (long round = 0; round < n; round++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++)
      a[i] = b[i] + 3 * c[i];
  }
  return last_on_device() == 11;
}

static int dot(long n) {
  double sum = 0;
  for (long round = 0; round < n; round++) {
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < count; i++)
      sum += b[i] * c[i];
  }
  return sum == 6.0 * count * n;
}

static int upload(long n) {
  for (long round = 1; round <= n; round++) {
    a[count - 1] = round;
#pragma omp target update to(a[0 : count])
  }
  return last_on_device() == n;
}

static int download(long n) {
  for (long round = 0; round < n; round++) {
    a[count - 1] = 0;
#pragma omp target update from(a[0 : count])
  }
  return a[count - 1] == 1;
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {{"triad", triad, map_three, 1 << 28},
                                      {"dot", dot, map_three, 1 << 28},
                                      {"upload", upload, map_one, 1 << 20},
                                      {"download", download, map_one, 1 << 20}};
  return run_benchmark(argc, argv, cases, sizeof cases / sizeof *cases, runs_on_device);
}
