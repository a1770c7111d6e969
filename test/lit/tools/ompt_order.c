// A tool is told of a device before all else, however many threads come to it at once. The driver
// has an operation by the time of its end callback.
// REQUIRES: threads
// UNSUPPORTED: lazy, sanitized, real-gpu
// RUN: %compile -O1 -Wno-unused-parameter %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <omp-tools.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

void *llvm_omp_target_alloc_host(size_t Bytes, int Device);

enum { Threads = 4 };
static atomic_int Initialized, Launches;
static _Thread_local volatile int *Written;

static void onDevice(int Number, const char *Type, ompt_device_t *Handle,
                     ompt_function_lookup_t LookUp, const char *Notes) {
  ++Initialized;
}

// These devices finish an operation within the call that submits it.
static void onSubmit(ompt_scope_endpoint_t End, ompt_data_t *Target, ompt_id_t *Id,
                     unsigned Teams) {
  EXPECT_EQ(Initialized, 1, "before a launch");
  EXPECT_EQ(*Written, End == ompt_scope_end, "the kernel's store");
  Launches += End == ompt_scope_end;
}

static int start(ompt_function_lookup_t LookUp, int InitialDevice, ompt_data_t *Tool) {
  // Meanwhile, libomp tells other threads that it has started.
  usleep(100000);
  const ompt_set_callback_t Set = (ompt_set_callback_t)LookUp("ompt_set_callback");
  Set(ompt_callback_device_initialize, (ompt_callback_t)onDevice);
  Set(ompt_callback_target_submit_emi, (ompt_callback_t)onSubmit);
  return 1;
}

static void finish(ompt_data_t *Tool) {}

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Runtime) {
  static ompt_start_tool_result_t Result = {start, finish, {0}};
  return &Result;
}

static void *offload(void *Delay) {
  usleep((long)Delay);
  volatile int *Flag = Written = llvm_omp_target_alloc_host(sizeof(int), 0);
  *Flag = 0;
#pragma omp target is_device_ptr(Flag)
  *Flag = 1;
  return NULL;
}

int main(void) {
  pthread_t All[Threads];
  for (long Index = 0; Index < Threads; ++Index)
    pthread_create(&All[Index], NULL, offload, (void *)(Index * 20000));
  for (int Index = 0; Index < Threads; ++Index)
    pthread_join(All[Index], NULL);
  EXPECT_EQ(Launches, Threads, "launches that the tool heard of");
}
