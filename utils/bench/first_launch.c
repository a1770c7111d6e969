// usage: first_launch THREADS LIBRARY...
// Prints the milliseconds until each library's region has been launched once. Opening the libraries
// counts, since that is where LLVM's runtime compiles them if a device is in use.
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int Count, char **Words) {
  const int Threads = Count > 2 ? (int)strtol(Words[1], NULL, 10) : 0;
  if (Threads < 1) {
    fprintf(stderr, "usage: %s THREADS LIBRARY...\n", Words[0]);
    return 2;
  }
  const double Start = omp_get_wtime();
  void (*Launches[Count])(void);
  for (int Index = 2; Index < Count; ++Index) {
    void *Library = dlopen(Words[Index], RTLD_NOW);
    if (!Library || !(Launches[Index] = (void (*)(void))dlsym(Library, "launch"))) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
  }
#pragma omp parallel for num_threads(Threads) schedule(dynamic)
  for (int Index = 2; Index < Count; ++Index)
    Launches[Index]();
  printf("ms=%.3f\n", (omp_get_wtime() - Start) * 1e3);
}
