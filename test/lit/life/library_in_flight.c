// A library may be closed while a region of its own runs, and while others wait behind that one.
// Its constructor may offload while another thread looks for the devices.
// REQUIRES: threads
// UNSUPPORTED: clang-19 && nvidia
// RUN: %compile -O1 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %compile -O1 -rdynamic %s -o %t
// RUN: %run %t %t.so
#include "../deferred/Inputs/gate.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

extern int IsConstructing;

#ifdef LIBRARY
__attribute__((constructor)) static void construct(void) {
  RAISE(&IsConstructing);
  usleep(50000);
  int Value = 0;
#pragma omp target enter data nowait map(to : Value) depend(out : Value)
#pragma omp target nowait map(Value) depend(inout : Value)
  Value = 1;
#pragma omp target exit data nowait map(from : Value) depend(inout : Value)
#pragma omp taskwait
  EXPECT_EQ(Value, 1, "the constructor's region");
}

void count(long *Total, int *Go, int Regions) {
  for (int Region = 0; Region < Regions; ++Region) {
#pragma omp target nowait map(Total[0 : 1]) is_device_ptr(Go) depend(inout : Total[0])
    {
      SPIN_UNTIL(Go)
      ++*Total;
    }
  }
}
#else
int IsConstructing;

static void closeUnder(const char *Path, int Regions, int *Go) {
  long Total = 0;
  void *Library = dlopen(Path, RTLD_NOW);
  ((void (*)(long *, int *, int))dlsym(Library, "count"))(&Total, Go, Regions);
  dlclose(Library);
  RAISE(Go);
#pragma omp taskwait
  EXPECT_EQ(Total, Regions, "regions of a closed library");
}

static void *countDevices(void *Unused) {
  awaitFlag(&IsConstructing);
  EXPECT(omp_get_num_devices() > 0, "devices");
  return Unused;
}

int main(int Count, char **Words) {
  // libomp's own start takes the loader's lock under one of its own.
  omp_get_max_threads();
  pthread_t Finder;
  pthread_create(&Finder, NULL, countDevices, NULL);
  void *Library = dlopen(Words[Count - 1], RTLD_NOW);
  pthread_join(Finder, NULL);
  dlclose(Library);

  int *Go = makeFlags(1);
  RAISE(Go);
  closeUnder(Words[Count - 1], 5, Go);
  // This kernel ends only after dlclose has returned. With a tool, dlclose waits for it.
  SET_FLAG(Go, !targetIsGpu() || getenv("FERRY_TOOLS") || getenv("OMP_TOOL_LIBRARIES"));
  closeUnder(Words[Count - 1], 1, Go);
}
#endif
