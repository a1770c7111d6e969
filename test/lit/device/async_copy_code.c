// A double-buffered loop computes while its next copy is under way, on the GPUs that can.
// REQUIRES: once, cuda, hsa
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %ferry-cc -O2 --offload-arch=sm_75,sm_80,sm_90,gfx90a,gfx1030,gfx1100 -shared -fPIC -Wl,--save-temps %s -o loop.so

// RUN: FileCheck %s --check-prefix=NVIDIA --implicit-check-not='wait_group 0' < loop.so.nvptx64.sm_80.s
// RUN: FileCheck %s --check-prefix=NVIDIA --implicit-check-not='wait_group 0' < loop.so.nvptx64.sm_90.s
// NVIDIA-DAG: cp.async.ca.shared.global {{.*}}, 4;
// NVIDIA-DAG: cp.async.commit_group
// NVIDIA-DAG: cp.async.wait_group 1
// RUN: not grep cp.async loop.so.nvptx64.sm_75.s

// RUN: llvm-offload-binary loop.so --image=file=gfx90a,arch=gfx90a --image=file=gfx1030,arch=gfx1030 --image=file=gfx1100,arch=gfx1100
// RUN: llvm-objdump -d --symbolize-operands gfx90a | %python %S/Inputs/work_before_wait.py
// RUN: llvm-objdump -d --symbolize-operands gfx1030 | %python %S/Inputs/work_before_wait.py
// RUN: llvm-objdump -d gfx1100 | not grep -w lds
#include <ferry/async_copy.h>
#include <omp.h>

enum { Threads = 256 };

void smooth(const float *Rows, float *Sums, int Count) {
#pragma omp target teams num_teams(1) thread_limit(Threads) is_device_ptr(Rows, Sums)
  {
    float Buffers[2][Threads];
#pragma omp parallel
    {
      const int Self = omp_get_thread_num();
      float Sum = 0;
      for (int Row = 0; Row < 2; ++Row) {
        ferry_async_copy(&Buffers[Row][Self], &Rows[Row * Threads + Self], sizeof(float));
        ferry_async_mark();
      }
      for (int Row = 0; Row < Count; ++Row) {
        float *Buffer = Buffers[Row % 2];
        ferry_async_wait(1);
#pragma omp barrier
        const float Own = Buffer[Self], Next = Buffer[(Self + 1) % Threads];
#pragma omp barrier
        ferry_async_copy(&Buffer[Self], &Rows[(Row + 2) * Threads + Self], sizeof(float));
        ferry_async_mark();
        Sum = (Sum * Own + Next) * Sum + Own;
      }
      Sums[Self] = Sum;
    }
  }
}
