// The main function of a benchmark, in C and C++.
//
//   PROGRAM CASE [THREADS] [REGIONS] [SIZE]
//
// Prints nanoseconds of wall time per region per thread. Exits 1 on a wrong result, unless
// OVERHEADS_NO_CHECK is set, for a driver that accepts launches without running them.
#pragma once

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Case {
  const char *name;
  /// Runs that many regions on each thread, and says whether the result is right.
  int (*run)(long regions);
  /// Null, or what one thread does before the clock starts.
  void (*prepare)(long size);
  long usual_size;
};

/// Zero if the text is not a positive count.
static long count_from(const char *text) {
  char *end;
  long value = strtol(text, &end, 10);
  return *end || value < 1 || value > INT_MAX ? 0 : value;
}

static int time_case(const struct Case *chosen, int threads, long regions) {
  int ok = 1;
  double start = 0, stop = 0;
#pragma omp parallel num_threads(threads) reduction(&& : ok)
  {
    ok = chosen->run(regions < 100 ? 1 : 100);
#pragma omp barrier
#pragma omp masked
    start = omp_get_wtime();
    ok = chosen->run(regions) && ok;
#pragma omp barrier
#pragma omp masked
    stop = omp_get_wtime();
  }
  printf("%s threads=%d ns=%.1f\n", chosen->name, threads, (stop - start) * 1e9 / regions);
  return ok;
}

/// \p start says whether the work goes to a device.
static int run_benchmark(int argc, char **argv, const struct Case *cases, size_t count,
                         int (*start)(void)) {
  const struct Case *chosen = cases;
  while (argc > 1 && chosen < cases + count && strcmp(argv[1], chosen->name) != 0)
    chosen++;
  long threads = argc > 2 ? count_from(argv[2]) : 1,
       regions = argc > 3 ? count_from(argv[3]) : 1000;
  if (argc < 2 || chosen == cases + count || !threads || !regions ||
      (argc > 4 && !count_from(argv[4]))) {
    fprintf(stderr, "usage: %s CASE [THREADS] [REGIONS] [SIZE]\ncases:", argv[0]);
    for (size_t i = 0; i < count; i++)
      fprintf(stderr, " %s", cases[i].name);
    fputs("\n", stderr);
    return 2;
  }
  int ok = start();
  if (chosen->prepare)
    chosen->prepare(argc > 4 ? count_from(argv[4]) : chosen->usual_size);
  ok = time_case(chosen, (int)threads, regions) && ok;
  return ok || getenv("OVERHEADS_NO_CHECK") ? 0 : 1;
}
