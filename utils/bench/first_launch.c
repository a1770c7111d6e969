// usage: first_launch THREADS LIBRARY...
// Prints the milliseconds until each library's region has been launched once. Opening the libraries
// counts, since that is where LLVM's runtime compiles them if a device is in use.
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/// Debian's build of LLVM's runtime leaves its JIT without a back end. Ferry has no such symbols.
static void startLlvmsBackEnd(void) {
  const char *const Steps[] = {"LLVMInitializeNVPTXTargetInfo", "LLVMInitializeNVPTXTarget",
                               "LLVMInitializeNVPTXTargetMC", "LLVMInitializeNVPTXAsmPrinter"};
  for (size_t Index = 0; Index < sizeof Steps / sizeof *Steps; ++Index) {
    void (*Step)(void) = (void (*)(void))dlsym(dlopen(NULL, RTLD_NOW), Steps[Index]);
    if (Step)
      Step();
  }
}

int main(int Count, char **Words) {
  const int Threads = Count > 2 ? (int)strtol(Words[1], NULL, 10) : 0;
  if (Threads < 1) {
    fprintf(stderr, "usage: %s THREADS LIBRARY...\n", Words[0]);
    return 2;
  }
  startLlvmsBackEnd();
  const double Start = omp_get_wtime();
  void (*Launches[Count])(void);
  for (int Index = 2; Index < Count; ++Index) {
    void *Library = dlopen(Words[Index], RTLD_NOW);
    Launches[Index] = Library ? (void (*)(void))dlsym(Library, "launch") : NULL;
    if (!Launches[Index]) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
  }
#pragma omp parallel for num_threads(Threads) schedule(dynamic)
  for (int Index = 2; Index < Count; ++Index)
    Launches[Index]();
  printf("ms=%.3f\n", (omp_get_wtime() - Start) * 1e3);
}
