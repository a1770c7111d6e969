// Independent depend chains alternate deferred teams reductions with host tasks.
// Each link sees the finished result of the one before, and a deferred region
// uses its firstprivate values as they were when the construct was encountered.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <stdio.h>

enum { CHAINS = 3, LINKS = 10, N = 64, MOD = 10007 };
static struct chain {
  long value, sum;
} chains[CHAINS];
static int gate;

int main(void) {
  long expected[CHAINS];
  int weight;
  double bias;
  for (int c = 0; c < CHAINS; c++)
    expected[c] = chains[c].value = c + 1;

  // The gate holds every chain back until all the tasks have been created.
  omp_event_handle_t open = 0;
#pragma omp task detach(open) depend(out : gate)
  gate = 1;

  for (int link = 0; link < LINKS; link++)
    for (int c = 0; c < CHAINS; c++) {
      long *value = &chains[c].value, *sum = &chains[c].sum;
      weight = 10 * link + c, bias = link + 0.5;
      long total = N * weight + N * (N - 1) / 2;
      expected[c] = (expected[c] * total + N * link + 1) % MOD;

#pragma omp target teams distribute parallel for num_teams(2) thread_limit(32) nowait depend(      \
        in : gate) depend(inout : chains[c]) firstprivate(weight, bias) map(to : value[0 : 1])     \
    map(tofrom : sum[0 : 1]) reduction(+ : sum[0 : 1])
      for (int i = 0; i < N; i++)
        sum[0] += omp_is_initial_device() ? -1 : value[0] * (weight + i) + (int)bias;

#pragma omp task depend(inout : chains[c]) firstprivate(value, sum)
      {
        *value = *sum < 0 ? -1 : (*sum + 1) % MOD;
        *sum = 0;
      }
    }
  omp_fulfill_event(open);
#pragma omp taskwait

  for (int c = 0; c < CHAINS; c++)
    if (chains[c].value != expected[c]) {
      fprintf(stderr, "%s\n",
              chains[c].value < 0 ? "a region ran on the host"
                                  : "a link ran early or with the wrong data");
      return 1;
    }
  return 0;
}
