// A program's own definition of a library function wins, and a missing one fails to link by name.
// REQUIRES: gpu, !eager
// RUN: %compile-cxx -O2 -fno-builtin %s -o %t && %run %t
// RUN: not %compile-cxx -O2 -DMISSING %s -o %t.missing 2>&1 | FileCheck %s
// CHECK: own_library.cpp:{{[0-9:]+}} error: GPU code calls 'fopen'
#include "../Inputs/expect.h"

#include <cstring>
#include <new>

#pragma omp begin declare target
alignas(16) static char Pool[64];
static int Calls;

#if defined(__NVPTX__) || defined(__AMDGCN__)
void *malloc(size_t) noexcept { return Pool; }
void free(void *) noexcept { Calls += 1; }
size_t strlen(const char *) noexcept { return 42; }
int puts(const char *) { return Calls += 10; }
void *operator new(size_t) { return Pool + 16; }
void operator delete(void *) noexcept { Calls += 100; }
void *operator new[](size_t, const std::nothrow_t &) noexcept { return Pool + 32; }
#endif

static void useAll(long *Seen) {
  const auto Offset = [](void *Block) { return static_cast<char *>(escape(Block)) - Pool; };
  Seen[0] = Offset(calloc(1, 8));
  Seen[1] = Offset(new int[2]);
  Seen[2] = Offset(new (std::nothrow) int[2]);
  Seen[3] = strlen("short");
  free(escape(Pool));
  puts("unseen");
  delete[] static_cast<int *>(escape(Pool));
  Seen[4] = Calls;
#ifdef MISSING
  escape(fopen("file", "r"));
#endif
}
#pragma omp end declare target

int main() {
  targetIsGpu();
  const long Expected[] = {0, 16, 32, 42, 111};
  long Seen[COUNT_OF(Expected)];
#pragma omp target map(from : Seen)
  useAll(Seen);
  for (int I = 0; I < COUNT_OF(Seen); ++I)
    EXPECT_EQ(Seen[I], Expected[I], "result %d", I);
}
