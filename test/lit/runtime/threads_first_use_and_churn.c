// The first threads of the program race to use the device, and 300 short-lived
// threads come and go in all. The image is loaded once (a device global keeps
// every increment), and a mapping outlives the thread that made it.
// REQUIRES: threads
// RUN: %compile -O2 -fopenmp-version=52 %s -o %t && %run %t
#include <omp.h>
#include <pthread.h>
#include <stdio.h>

enum { WAVES = 75, WIDTH = 4, TOTAL = WAVES * WIDTH, INITIAL = 5000 };
int visits = INITIAL;
#pragma omp declare target enter(visits)
static int cells[TOTAL];
static pthread_barrier_t start;

static void *work(void *arg) {
  int *cell = arg;
  pthread_barrier_wait(&start);
#pragma omp target enter data map(to : cell[0 : 1])
#pragma omp target map(present, alloc : cell[0 : 1])
  {
#pragma omp atomic
    visits++;
    cell[0] = omp_is_initial_device() ? -1 : 3 * cell[0] + 1;
  }
  return NULL;
}

static int fail(const char *why) { return fprintf(stderr, "%s\n", why), 1; }

int main(void) {
  pthread_barrier_init(&start, NULL, WIDTH);
  for (int i = 0; i < TOTAL; i++)
    cells[i] = i;
  for (int wave = 0; wave < WAVES; wave++) {
    pthread_t threads[WIDTH];
    for (int t = 0; t < WIDTH; t++)
      if (pthread_create(&threads[t], NULL, work, &cells[wave * WIDTH + t]))
        return fail("could not create a thread");
    for (int t = 0; t < WIDTH; t++)
      pthread_join(threads[t], NULL);
  }
  for (int i = 0; i < TOTAL; i++) {
    int *cell = &cells[i];
#pragma omp target exit data map(from : cell[0 : 1])
    if (*cell == -1)
      return fail("a region ran on the host");
    if (*cell != 3 * i + 1)
      return fail("data mapped by a finished thread was lost");
  }
#pragma omp target update from(visits)
  return visits == INITIAL + TOTAL ? 0 : fail("a device global lost updates");
}
