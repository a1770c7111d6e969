// Opening, using and closing a library leaves no memory, file, mapping or module behind.
// UNSUPPORTED: eager
// RUN: %compile -O2 -fopenmp-version=52 -DLIBRARY -shared -fPIC %S/dlopen_while_threads_launch.c -o %t.so
// RUN: %compile -O2 %s -o %t && env FERRY_SIM_RECORD=%t.record %run %t %t.so
// What is left is the program's own image.
// RUN: %if simulated %{ grep -E '"alive":[^}]*"(modules|executables)":1[,}]' %t.record %}
#include "../Inputs/expect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

struct Usage {
  long HeapBytes, FirstFreeFile, Mappings;
};

static struct Usage usageAfter(int Cycles, const char *Path) {
  for (int Cycle = 0; Cycle < Cycles; ++Cycle) {
    void *Library = dlopen(Path, RTLD_NOW);
    EXPECT(Library, "%s", dlerror());
    EXPECT_EQ(((int (*)(int))dlsym(Library, "library_scale"))(Cycle), 6 * Cycle, "the kernel");
    dlclose(Library);
  }
  struct Usage Now = {.HeapBytes = (long)mallinfo2().uordblks};
  Now.FirstFreeFile = open("/proc/self/maps", O_RDONLY);
  for (char Next = 0; read(Now.FirstFreeFile, &Next, 1) == 1;)
    Now.Mappings += Next == '\n';
  close(Now.FirstFreeFile);
  return Now;
}

int main(int Count, char **Words) {
  // A GPU's driver keeps memory of its own, so there the driver's record must tell.
  if (targetIsGpu())
    return usageAfter(5, Words[Count - 1]), 0;
  enum { Cycles = 200, LessThanAnyAllocation = 16 };
  struct Usage Warm = usageAfter(Cycles, Words[Count - 1]);
  struct Usage Later = usageAfter(Cycles, Words[Count - 1]);
  EXPECT(Later.HeapBytes - Warm.HeapBytes < Cycles * LessThanAnyAllocation, "%ld bytes were lost",
         Later.HeapBytes - Warm.HeapBytes);
  EXPECT_EQ(Later.FirstFreeFile, Warm.FirstFreeFile, "files");
  EXPECT_EQ(Later.Mappings, Warm.Mappings, "memory mappings");
}
