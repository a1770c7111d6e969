// ompx_bare gets exactly its grid, and ompx_dyn_cgroup_mem its bytes. The host device says that it
// has no such memory.
// UNSUPPORTED: eager, clang-19
// RUN: %compile -O1 %s -o %t
// RUN: %if gpu %{ %run %t %} %else %{ not --crash %run %t 2>&1 | FileCheck %s %}
// CHECK: error: {{.*}}the host device has no dynamic shared memory
#include "../Inputs/expect.h"

enum { Blocks = 2 * 3, Threads = 4 * 2, SharedBytes = 4096 };

#pragma omp begin declare target
#if defined(__NVPTX__)
#define BLOCK(Axis) __nvvm_read_ptx_sreg_ctaid_##Axis()
#define THREAD(Axis) __nvvm_read_ptx_sreg_tid_##Axis()
#elif defined(__AMDGCN__)
#define BLOCK(Axis) __builtin_amdgcn_workgroup_id_##Axis()
#define THREAD(Axis) __builtin_amdgcn_workitem_id_##Axis()
#endif

#ifdef BLOCK
extern int __attribute__((address_space(3))) Dynamic[];
static void mark(int *Marks) {
  int Thread = THREAD(z) * 4 + THREAD(x);
  volatile int *Slot = (int *)&Dynamic[SharedBytes / sizeof(int) - 1 - Thread];
  *Slot = (BLOCK(y) * 2 + BLOCK(x)) * Threads + Thread;
  ++Marks[*Slot];
}
#else
static void mark(int *Marks) { (void)Marks; }
#endif
#pragma omp end declare target

int main(void) {
  int Marks[Blocks * Threads] = {0};
#pragma omp target teams ompx_bare num_teams(2, 3) thread_limit(4, 1, 2)                           \
    ompx_dyn_cgroup_mem(SharedBytes) map(Marks)
  mark(Marks);
  for (int Index = 0; Index < COUNT_OF(Marks); ++Index)
    EXPECT_EQ(Marks[Index], 1, "thread %d", Index);
}
