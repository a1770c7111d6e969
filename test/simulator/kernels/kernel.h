// What the test kernels share.
#pragma once

#include <gpuintrin.h>

#define KERNEL extern "C" __gpu_kernel void
#define SHARED [[clang::loader_uninitialized]] static __gpu_local

extern "C" {
void *malloc(unsigned long Bytes);
void free(void *Block);
int vprintf(const char *Format, void *Arguments);
void __assertfail(const char *Condition, const char *File, unsigned Line, const char *Function,
                  unsigned long CharSize);
}

inline unsigned thread() { return __gpu_thread_id(0); }
inline unsigned block() { return __gpu_block_id(0); }
inline unsigned globalThread() { return block() * __gpu_num_threads(0) + thread(); }

inline int atomicLoad(const int *Word) { return __atomic_load_n(Word, __ATOMIC_ACQUIRE); }
inline void atomicStore(int *Word, int Value) { __atomic_store_n(Word, Value, __ATOMIC_RELEASE); }
inline int atomicAdd(int *Word, int N) { return __atomic_fetch_add(Word, N, __ATOMIC_RELAXED); }

/// Hides where a pointer came from, so that the compiler keeps the access that a test is about.
template <typename T> T *opaque(T *Pointer) {
  T *volatile Kept = Pointer;
  return Kept;
}
