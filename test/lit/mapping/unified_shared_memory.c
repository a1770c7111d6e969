// Under unified_shared_memory kernels work on the host's own storage, but for what `close` copies.
// A GPU that cannot reach it says how to get one that can.
// UNSUPPORTED: eager, real-gpu
// RUN: %if amd %{ export FERRY_SIMULATE=gfx90a && export HSA_XNACK=1 %} %else %{ export FERRY_SIM_PROFILE=pageable %}
// DEFINE: %{unreaching} = env -u HSA_XNACK -u FERRY_SIM_PROFILE
// RUN: %compile -O1 %if amd %{ --offload-arch=gfx90a %} %s -o %t && %run %t 2>&1 | count 0
// RUN: %if gpu %{ %{unreaching} not --crash %run %t 2>&1 | FileCheck %s --check-prefixes=CANNOT,%if amd %{AMD%} %else %{NVIDIA%} %}
// CANNOT: error: {{.*}} on device 0 {{.*}}requires unified_shared_memory, but this GPU cannot reach
// AMD-SAME: HSA_XNACK=1
// NVIDIA-SAME: {{HMM|FERRY_SIM_PROFILE=pageable}}

// A program without the directive shares memory on request, or while a library requires that.
// RUN: %compile -O1 %if amd %{ --offload-arch=gfx90a %} -DUNREQUIRED %s -o %t.plain
// RUN: %run %t.plain | FileCheck %s --check-prefix=COPIES
// RUN: env OMPX_APU_MAPS=1 %run %t.plain | FileCheck %s --check-prefix=SHARES
// RUN: %if gpu %{ %{unreaching} OMPX_APU_MAPS=1 %run %t.plain 2>&1 | FileCheck %s --check-prefixes=IGNORED,COPIES %}
// IGNORED: warning: ignoring OMPX_APU_MAPS on device 0 {{.*}}cannot reach
// RUN: %if host %{ %compile -shared -fPIC %s -o %t.so && %run %t.plain %t.so 2>&1 | FileCheck %s --check-prefix=MIXED %}
// MIXED: warning: only some of the program's libraries require unified_shared_memory
// COPIES: copies
// SHARES: shares
// MIXED: shares
// MIXED-NEXT: copies
#ifndef UNREQUIRED
#pragma omp requires unified_shared_memory unified_address
#endif

#include "../Inputs/expect.h"

#include <dlfcn.h>

int Entered = 1, *Pointer;
int Linked[2] = {2, 3};
#pragma omp declare target(Entered, Pointer)
#pragma omp declare target link(Linked)

#ifdef UNREQUIRED
static void report(void) {
  int Data[2] = {0, 0}, Sum = 0;
  Entered = 100; // The device's stays at 1.
  Pointer = Data;
#pragma omp target map(to : Pointer[0 : 2], Linked) map(Sum)
  {
    Sum = Entered + Linked[1];
    Pointer[1] = 6;
  }
  EXPECT_EQ(Sum, 4, "a variable has its own copy, and a link variable is attached");
  puts(Data[1] == 6 ? "shares" : "copies");
}

int main(int Count, char **Words) {
  if (Count > 1) {
    void *Library = dlopen(Words[1], RTLD_NOW);
    report();
    dlclose(Library);
  }
  report();
}
#else
#pragma omp declare target
static int sumOfGlobals(void) { return Entered++ + Linked[1]; }
#pragma omp end declare target

struct Node {
  int Value, *Next;
};

static void checkClose(int *Heap) {
  int Local[2] = {1, 2};
  struct Node Root = {7, Heap};
#pragma omp target data map(close, tofrom : Local)
  {
    EXPECT(omp_get_mapped_ptr(Local, 0) != Local, "close makes a copy");
#pragma omp target
    Local[0] = 10;
    EXPECT_EQ(Local[0], 1, "kernels use the copy");
  }
  EXPECT_EQ(Local[0], 10, "the copy comes back");

#pragma omp target map(close, tofrom : Root, Root.Next[0 : 1])
  *Root.Next = Root.Value++;
  EXPECT(Heap[0] == 7 && Root.Value == 8 && Root.Next == Heap, "a copy attached to a copy");
#pragma omp target map(close, tofrom : Root.Value, Root.Next[0 : 1])
  *Root.Next = Root.Value++;
  EXPECT(Heap[0] == 8 && Root.Value == 9 && Root.Next == Heap, "close on members alone");
#pragma omp target map(close, tofrom : Root) map(Root.Next[0 : 1])
  *Root.Next = 20;
  EXPECT(Heap[0] == 20 && Root.Next == Heap, "shared storage attached to a copy");

  Pointer = Heap;
#pragma omp target map(close, tofrom : Pointer[0 : 1], Linked)
  *Pointer = Linked[0]++;
  EXPECT(Heap[0] == 2 && Linked[0] == 3, "close on variables");
#pragma omp target map(close, tofrom : Linked[1 : 1])
  ++Linked[1];
  Linked[1] = Entered = 50;
#pragma omp target
  *Pointer = sumOfGlobals();
  EXPECT_EQ(Heap[0], 100, "the variables are still the host's");
}

int main(void) {
  int Stack[4] = {0}, *Heap = calloc(8, sizeof(int)), Host = omp_get_initial_device();
  struct Node Root = {5, Heap};
  Entered = 30;
  Linked[1] = 40;
#pragma omp target map(to : Stack)
  Stack[0] = *Root.Next = sumOfGlobals();
  EXPECT(Stack[0] == 70 && Heap[0] == 70 && Entered == 31, "no map is needed, and none copies");
  targetIsGpu();

  EXPECT(omp_target_is_accessible(Heap, 32, 0) && omp_target_is_present(&Entered, 0), "queries");
  EXPECT(!omp_target_is_present(Heap, 0), "unmapped");
  int *OnDevice = omp_target_alloc(sizeof(int), 0), *Used = Heap;
#pragma omp target data map(to : Heap[0 : 4]) use_device_ptr(Used)
  {
    EXPECT(Used == Heap && omp_get_mapped_ptr(Heap + 1, 0) == Heap + 1, "mapped to itself");
#pragma omp target map(Heap[2 : 4]) map(present, alloc : Stack)
    *OnDevice = Heap[5] = Stack[0];
#pragma omp target update from(Heap[0 : 8])
    EXPECT(!omp_target_memcpy(Used, OnDevice, sizeof(int), 4, 0, 0, 0), "to a host address");
    EXPECT(omp_target_memset(Stack, 1, sizeof(int), 0), "a fill of a host address");
  }
  EXPECT(!omp_target_memcpy(Stack, Heap, sizeof(int), 4, 4, Host, 0), "from a host address");
  EXPECT(Heap[5] == 70 && Stack[1] == 70 && Stack[0] == 0x01010101, "sections may overlap");
  EXPECT(!omp_target_is_present(Heap, 0), "unmapped again");
  EXPECT_EQ(++*OnDevice, 71, "the host can use what omp_target_alloc gives");
#pragma omp target is_device_ptr(OnDevice)
  Stack[2] = *OnDevice;
  EXPECT_EQ(Stack[2], 71, "and a kernel sees what it wrote");
  omp_target_free(OnDevice, 0);
  checkClose(Heap);
  free(Heap);
}
#endif
