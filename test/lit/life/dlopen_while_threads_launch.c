// A library with its own kernel and device global is opened and closed over and
// over, sometimes without being used: first alone, then while other threads
// launch the program's kernel. Neither side disturbs the other.
// REQUIRES: threads
// RUN: %compile -O2 -fopenmp-version=52 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %compile -O2 -fopenmp-version=52 %s -o %t && %run %t %t.so
#include <omp.h>
#ifdef LIBRARY
int factor = 6;
#pragma omp declare target enter(factor)
int library_scale(int x) {
#pragma omp target map(tofrom : x)
  x = omp_is_initial_device() ? -1 : x * factor;
  return x;
}
#else
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 3, CYCLES = 90 };
static atomic_int stop;

static void fail(const char *why) { fprintf(stderr, "%s\n", why), _Exit(1); }

static void *launcher(void *unused) {
  (void)unused;
  int i = 0;
  do {
    int x = ++i;
#pragma omp target map(tofrom : x)
    x = omp_is_initial_device() ? -1 : x + 7;
    if (x != i + 7)
      fail(x < 0 ? "a region ran on the host" : "the program's kernel is wrong");
  } while (!stop);
  return NULL;
}

static void cycles(const char *path) {
  for (int i = 1; i <= CYCLES; i++) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
      fail(dlerror());
    int (*scale)(int) = (int (*)(int))dlsym(library, "library_scale");
    int x = i % 3 ? 6 * i : scale(i);
    if (x != 6 * i)
      fail(x < 0 ? "a region ran on the host" : "the library's kernel is wrong");
    dlclose(library);
  }
}

int main(int argc, char **argv) {
  if (argc < 2)
    fail("the library's path is missing");
  cycles(argv[1]);
  pthread_t threads[THREADS];
  for (int t = 0; t < THREADS; t++)
    pthread_create(&threads[t], NULL, launcher, NULL);
  cycles(argv[1]);
  stop = 1;
  for (int t = 0; t < THREADS; t++)
    pthread_join(threads[t], NULL);
  return 0;
}
#endif
