// A triad as CUDA and HIP programmers write it for any grid.
#if defined(__NVPTX__) || defined(__AMDGPU__)
#include <gpuintrin.h>

__gpu_kernel void triad(double *A, const double *B, const double *C, int Count) {
  const int Stride = __gpu_num_blocks_x() * __gpu_num_threads_x();
  for (int I = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x(); I < Count;
       I += Stride)
    A[I] = B[I] + 3 * C[I];
}
#endif
