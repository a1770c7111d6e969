// Threads map and unmap the same host arrays at once. Each map is atomic: a
// thread that finds the table present sees all of it transferred, and the copy
// back by the last user is not lost to another thread's fresh mapping.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 20, LAUNCHES = 10, N = 1 << 18, PROBES = 16 };
static int table[N];
static struct tally {
  int good, on_host;
} tallies[THREADS];
static pthread_barrier_t step;

static void *work(void *arg) {
  int id = (int)(long)arg;
  for (int round = 1; round <= ROUNDS; round++) {
    if (id == 0)
      for (int i = 0; i < N; i++)
        table[i] = i ^ round;
    pthread_barrier_wait(&step);
    for (int launch = 0; launch < LAUNCHES; launch++) {
#pragma omp target data map(tofrom : tallies)
      {
#pragma omp target map(to : table) map(alloc : tallies)
        {
          for (int i = N - 1; i >= 0; i -= N / PROBES)
            tallies[id].good += table[i] == (i ^ round) ? 1 : -100000;
          tallies[id].on_host |= omp_is_initial_device();
        }
        if ((launch + id) % 3 == 0)
          sched_yield(); // Makes the threads overlap even on one core.
      }
    }
    pthread_barrier_wait(&step);
  }
  return NULL;
}

static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

int main(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&step, NULL, THREADS);
  for (long t = 1; t < THREADS; t++)
    pthread_create(&threads[t], NULL, work, (void *)t);
  work(0);
  for (int t = 1; t < THREADS; t++)
    pthread_join(threads[t], NULL);
  for (int t = 0; t < THREADS; t++) {
    if (tallies[t].on_host)
      return fail("a region ran on the host");
    if (tallies[t].good < 0)
      return fail("a kernel saw a stale or half-transferred table");
    if (tallies[t].good != ROUNDS * LAUNCHES * PROBES)
      return fail("a copy back to the host was lost");
  }
  int device = omp_get_default_device();
  if (omp_target_is_present(table, device) || omp_target_is_present(tallies, device))
    return fail("an array is still mapped after its last user left");
  return 0;
}
