// nowait works in a library that brings the runtime into a program whose libomp is already up.
// RUN: %compile -O1 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %clang -O1 -fopenmp %s -o %t && %run %t %t.so
#ifdef LIBRARY
#include "../Inputs/expect.h"

int twice(int Value) {
#pragma omp target map(tofrom : Value) nowait
  Value = currentProcessor() == HostFallback ? -1 : 2 * Value;
#pragma omp taskwait
  return Value;
}
#else
#include <dlfcn.h>
#include <omp.h>

int main(int Count, char **Words) {
  if (Count < 2 || omp_get_max_threads() < 1)
    return 2;
  void *Library = dlopen(Words[1], RTLD_NOW);
  int (*Twice)(int) = Library ? (int (*)(int))dlsym(Library, "twice") : 0;
  return Twice && Twice(21) == 42 ? 0 : 1;
}
#endif
