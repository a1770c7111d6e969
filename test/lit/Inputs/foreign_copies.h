// Work that a program itself puts in an interop object's stream.
#pragma once

#include "expect.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum { Cuda = 1, Hsa = 7, Words = 64 };
static void *Driver;
// Every argument is a pointer or an integer, so one untyped signature serves.
#define CALL(Function, First, ...)                                                                 \
  ((long (*)(long, ...))dlsym(Driver, #Function))((long)(First), __VA_ARGS__)
#define DRIVER(Function, ...) EXPECT_EQ((int)CALL(Function, __VA_ARGS__), 0, #Function)

/// Enqueues a copy of From to To, and does not wait.
static inline void copyWithCuda(omp_interop_t Object, int *To, const int *From) {
  Driver = dlopen("libcuda.so.1", RTLD_NOW);
  DRIVER(cuCtxSetCurrent, omp_get_interop_ptr(Object, omp_ipr_device_context, NULL), NULL);
  DRIVER(cuMemcpyDtoDAsync_v2, To, From, Words * sizeof(int),
         omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL));
}

/// The same: a copy engine does the work, and a barrier packet makes the queue wait for it.
static inline void copyWithHsa(omp_interop_t Object, int *To, const int *From) {
  Driver = dlopen("libhsa-runtime64.so.1", RTLD_NOW);
  uint64_t Agent = *(uint64_t *)omp_get_interop_ptr(Object, omp_ipr_device, NULL), Done = 0;
  struct {
    uint32_t Type, Features;
    uint64_t (*Packets)[8], Doorbell;
    uint32_t Size;
  } *Queue = omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL);
  DRIVER(hsa_signal_create, 1, 0, NULL, &Done);
  DRIVER(hsa_amd_memory_async_copy, To, Agent, From, Agent, Words * sizeof(int), 0, NULL, Done);
  uint64_t Index = CALL(hsa_queue_add_write_index_relaxed, Queue, 1L);
  uint64_t *Packet = Queue->Packets[Index % Queue->Size];
  memset((char *)Packet + 4, 0, 60);
  Packet[1] = Done;
  enum { BarrierAnd = 3 };
  atomic_store_explicit((_Atomic uint32_t *)Packet, BarrierAnd, memory_order_release);
  CALL(hsa_signal_store_screlease, Queue->Doorbell, Index);
}
