// An interop object holds the driver's own handles, and work in its stream is ordered with the
// program's tasks. A device without a foreign runtime gives omp_interop_none.
// RUN: %compile -O1 -fopenmp-version=52 %s -o %t && %run %t
#include "../Inputs/expect.h"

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

static void checkProperties(omp_interop_t Object, int Runtime) {
  int Code = 99;
  EXPECT(!strcmp(omp_get_interop_str(Object, omp_ipr_fr_name, &Code),
                 Runtime == Cuda ? "cuda" : "hsa"),
         "name");
  EXPECT_EQ(Code, omp_irc_success, "name");
  EXPECT_EQ(omp_get_interop_int(Object, omp_ipr_vendor, NULL), Runtime == Cuda ? 11 : 1, "vendor");
  EXPECT_EQ(omp_get_interop_int(Object, omp_ipr_device_num, NULL), 0, "device");
  EXPECT(!omp_get_interop_int(Object, omp_ipr_targetsync, &Code), "a pointer as an integer");
  EXPECT_EQ(Code, omp_irc_type_ptr, "a pointer as an integer");
  EXPECT(strstr(omp_get_interop_rc_desc(Object, Code), "omp_get_interop_ptr"), "its description");
  EXPECT(!omp_get_interop_ptr(Object, omp_ipr_platform, &Code), "platform");
  EXPECT_EQ(Code, omp_irc_no_value, "platform");
  omp_get_interop_ptr(Object, omp_get_num_interop_properties(Object), &Code);
  EXPECT_EQ(Code, omp_irc_out_of_range, "past the last property");
  EXPECT(!strcmp(omp_get_interop_name(Object, omp_ipr_targetsync), "targetsync"), "a name");
  EXPECT(omp_get_interop_type_desc(Object, omp_ipr_device), "a type");
}

/// Enqueues a copy of From to To, and does not wait.
static void copyWithCuda(omp_interop_t Object, int *To, const int *From) {
  Driver = dlopen("libcuda.so.1", RTLD_NOW);
  DRIVER(cuCtxSetCurrent, omp_get_interop_ptr(Object, omp_ipr_device_context, NULL), NULL);
  DRIVER(cuMemcpyDtoDAsync_v2, To, From, Words * sizeof(int),
         omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL));
}

/// The same: a copy engine does the work, and a barrier packet makes the queue wait for it.
static void copyWithHsa(omp_interop_t Object, int *To, const int *From) {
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

int main(void) {
  int *First = omp_target_alloc(Words * sizeof(int), 0), Sum = 0, Code = 0;
  int *Second = omp_target_alloc(Words * sizeof(int), 0);
  omp_interop_t Object = &Sum;
  if (!targetIsGpu()) {
#pragma omp interop init(targetsync : Object)
    omp_get_interop_int(Object, omp_ipr_fr_id, &Code);
    EXPECT(Object == omp_interop_none && Code == omp_irc_empty, "the host device");
#pragma omp interop use(Object)
#pragma omp interop destroy(Object)
    return 0;
  }

#pragma omp target is_device_ptr(First) nowait depend(out : Sum)
  for (int Index = 0; Index < Words; ++Index)
    First[Index] = Index;
#pragma omp interop init(target, targetsync : Object) depend(in : Sum)
  int Runtime = omp_get_interop_int(Object, omp_ipr_fr_id, NULL);
  EXPECT(Runtime == Cuda || Runtime == Hsa, "the runtime is %d", Runtime);
  checkProperties(Object, Runtime);
  (Runtime == Cuda ? copyWithCuda : copyWithHsa)(Object, Second, First);
#pragma omp interop use(Object) nowait depend(out : Sum)
#pragma omp target is_device_ptr(Second) map(tofrom : Sum) nowait depend(inout : Sum)
  for (int Index = 0; Index < Words; ++Index)
    Sum += Second[Index]++;
#pragma omp interop use(Object) depend(in : Sum)
  EXPECT_EQ(Sum, Words * (Words - 1) / 2, "foreign work between two regions");

  (Runtime == Cuda ? copyWithCuda : copyWithHsa)(Object, First, Second);
#pragma omp interop destroy(Object)
  EXPECT(Object == omp_interop_none, "after destroy");
  omp_target_memcpy(&Sum, First, sizeof Sum, 0, 0, omp_get_initial_device(), 0);
  EXPECT_EQ(Sum, 1, "destroy waits for the stream");
}
