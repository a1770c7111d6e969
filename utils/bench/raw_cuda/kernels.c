// The benchmarks' kernels, as CUDA programmers write them.
#ifdef __NVPTX__
#include <gpuintrin.h>

__gpu_kernel void empty(void) {}

__gpu_kernel void add_three(long *a, const long *b, const long *c, const long *d) {
  *a += *b + *c + *d;
}

__gpu_kernel void add_one(long *a, const long *b) { *a += *b; }

__gpu_kernel void add_six(long *a) { a[__gpu_thread_id_x()] += 6; }

__gpu_kernel void add_halves(long *sum) {
  __atomic_fetch_add(sum, 4 * __gpu_block_id_x() + 1, __ATOMIC_RELAXED);
}

static int first_element(void) {
  return __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
}

__gpu_kernel void triad(double *a, const double *b, const double *c, long count) {
  const int i = first_element();
  if (i < count)
    a[i] = b[i] + 3 * c[i];
}

__gpu_kernel void dot(double *sum, const double *b, const double *c, long count) {
  static __gpu_local double parts[256] __attribute__((loader_uninitialized));
  const unsigned self = __gpu_thread_id_x();
  double own = 0;
  for (int i = first_element(); i < count; i += __gpu_num_blocks_x() * __gpu_num_threads_x())
    own += b[i] * c[i];
  parts[self] = own;
  for (unsigned half = __gpu_num_threads_x() / 2; half; half /= 2) {
    __gpu_sync_threads();
    if (self < half)
      parts[self] += parts[self + half];
  }
  if (self == 0)
    __atomic_fetch_add(sum, parts[0], __ATOMIC_RELAXED);
}
#endif
