// Offloading works from a static constructor, an atexit handler and a static
// destructor. A mapping made before main is still there, contents intact, when
// the destructor that owns it runs.
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include <cstdio>
#include <cstdlib>
#include <omp.h>

constexpr int N = 32;
static int values[N];

static void require(bool ok, const char *when, const char *why) {
  if (!ok) {
    std::fprintf(stderr, "%s: %s\n", when, why);
    std::_Exit(1);
  }
}

// Checks that the device copy has been stepped `count` times, then steps it.
static void step(int count, const char *when) {
  int wrong = 0, on_host = 1;
#pragma omp target map(alloc : values) map(tofrom : wrong, on_host)
  {
    on_host = omp_is_initial_device();
    for (int i = 0; i < N; i++)
      wrong += values[i]++ != 10 * i + count;
  }
  require(!on_host, when, "the region ran on the host");
  require(!wrong, when, "the device copy lost its contents");
}

static struct Owner {
  Owner() {
    // Registered first, so it runs after the destructor below.
    std::atexit([] { require(values[1] == 14, "last handler", "no destructor"); });
    for (int i = 0; i < N; i++)
      values[i] = 10 * i;
#pragma omp target enter data map(to : values)
    step(0, "constructor");
  }
  ~Owner() {
    step(3, "destructor");
#pragma omp target exit data map(from : values)
    for (int i = 0; i < N; i++)
      require(values[i] == 10 * i + 4, "destructor", "wrong data copied back");
  }
} owner;

int main() {
  std::atexit([] { step(2, "atexit handler"); });
  step(1, "main");
}
