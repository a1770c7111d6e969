// The simulator completes a copy as late as it may, so a missing wait shows. That also tells which
// copies the hardware's instructions take.
// REQUIRES: lazy, nvidia || wave64
// It reads before the wait, which the checker rightly reports.
// UNSUPPORTED: check
// RUN: %compile -O2 %s -o %t && %run %t | FileCheck %s --check-prefixes=CHECK,%triple

// It still does when the code moves to another GPU, but IR for every GPU has plain copies.
// RUN: %ferry run --simulate %if nvidia %{sm_80%} %else %{gfx942%} -- %t | FileCheck %s --check-prefixes=CHECK,%triple
// RUN: %ferry-cc -O2 --jit %s -o %t.portable && %ferry run --simulate gfx1100 -- %t.portable | FileCheck %s --check-prefix=PLAIN
// PLAIN-COUNT-3: bytes: 64 64 64, 64 64 64

// A line has the threads with the first group before any wait, after wait(1) and after wait(0), and
// then those with the second.
// nvptx64-nvidia-cuda: 4 bytes: 0 64 64, 0 0 64
// nvptx64-nvidia-cuda: 8 bytes: 0 64 64, 0 0 64
// nvptx64-nvidia-cuda: 16 bytes: 0 64 64, 0 0 64
// amdgcn-amd-amdhsa: 4 bytes: 0 64 64, 0 64 64
// amdgcn-amd-amdhsa: 8 bytes: 0 64 64, 0 64 64
// amdgcn-amd-amdhsa: 16 bytes: 0 64 64, 0 64 64
// CHECK: 2 bytes: 64 64 64, 64 64 64
#include <ferry/async_copy.h>
#include <omp.h>
#include <stdio.h>

enum { Threads = 64, Widest = 16 };

static void report(int Bytes) {
  _Alignas(16) char Source[Widest];
  int Arrived[2][3] = {{0}};
  __builtin_memset(Source, 1, sizeof Source);
#pragma omp target teams num_teams(1) thread_limit(Threads) map(Source, Arrived)
  {
    _Alignas(16) char Shared[2][Threads * Widest];
#pragma omp parallel num_threads(Threads)
    {
      const int Own = omp_get_thread_num() * Bytes;
      for (int Group = 0; Group < 2; ++Group) {
        Shared[Group][Own] = 1; // The right value must not pass by luck.
        ferry_async_copy(&Shared[Group][Own], Source, Bytes);
        ferry_async_mark();
      }
      for (int Waits = 0; Waits < 3; ++Waits) {
        if (Waits)
          ferry_async_wait(2 - Waits);
        for (int Group = 0; Group < 2; ++Group)
          __atomic_fetch_add(&Arrived[Group][Waits], *(volatile char *)&Shared[Group][Own] == 1,
                             __ATOMIC_RELAXED);
      }
    }
  }
  printf("%d bytes: %d %d %d, %d %d %d\n", Bytes, Arrived[0][0], Arrived[0][1], Arrived[0][2],
         Arrived[1][0], Arrived[1][1], Arrived[1][2]);
}

int main(void) {
  for (int Bytes = 4; Bytes <= Widest; Bytes *= 2)
    report(Bytes);
  report(2);
}
