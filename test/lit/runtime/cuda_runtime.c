// Under the simulator, the CUDA runtime's devices, memory, streams and events work beside regions.
// REQUIRES: simulated, nvidia, cudart, !sanitized
// RUN: %compile -O1 %cuda-flags %s -lcudart -o %t && %run %t 2>&1 | FileCheck %s
// RUN: rm -rf %t.record && env FERRY_RECORD=%t.record FERRY_RECORD_KERNEL=increment %run %t
// RUN: %ferry replay %t.record 2>&1 | grep 'equal the recorded ones, in all 1 blocks'
#include "../Inputs/expect.h"

#include <cuda_runtime_api.h>
#include <string.h>

#define CUDA(Call) EXPECT_EQ(Call, cudaSuccess, #Call)
enum { Count = 100, Bytes = Count * sizeof(int) };

static void increment(int *Data) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < Count; ++I)
    Data[I] += I;
}

static void devices(void) {
  int Devices = 0, Current = -1;
  struct cudaDeviceProp Properties;
  CUDA(cudaGetDeviceCount(&Devices));
  EXPECT_EQ(Devices, 2, "devices");
  CUDA(cudaSetDevice(1));
  CUDA(cudaGetDevice(&Current));
  EXPECT_EQ(Current, 1, "the current device");
  CUDA(cudaSetDevice(0));
  CUDA(cudaGetDeviceProperties(&Properties, 0));
  EXPECT_EQ(Properties.major * 1000 + Properties.warpSize, 9032, "the properties");

  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice, "a missing device");
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice, "the last error");
  EXPECT_EQ(strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidDevice"), 0, "its name");
  CUDA(cudaGetLastError());
}

static void memory(void) {
  int *Managed, *Device, Host[Count] = {[99] = 5}, Rows[2] = {0};
  struct cudaPointerAttributes Kind;
  CUDA(cudaMalloc((void **)&Device, Bytes));
  CUDA(cudaMemcpy(Device, Host, Bytes, cudaMemcpyHostToDevice));
  CUDA(cudaDeviceSynchronize());
  increment(Device);
  CUDA(cudaMemcpy2D(Rows, sizeof(int), Device + 49, 50 * sizeof(int), sizeof(int), 2,
                    cudaMemcpyDefault));
  EXPECT_EQ(Rows[0] * 1000 + Rows[1], 49104, "two rows");

  CUDA(cudaMallocManaged((void **)&Managed, Bytes, cudaMemAttachGlobal));
  memset(Managed, 0, Bytes);
  increment(Managed);
  EXPECT_EQ(Managed[99], 99, "managed memory");
  CUDA(cudaPointerGetAttributes(&Kind, Managed));
  EXPECT_EQ(Kind.type, cudaMemoryTypeManaged, "its kind");
  CUDA(cudaPointerGetAttributes(&Kind, Host));
  EXPECT_EQ(Kind.type, cudaMemoryTypeUnregistered, "the stack's kind");

  // A free waits for the work on its memory.
  CUDA(cudaMemset(Device, 0, Bytes));
  CUDA(cudaFree(Device));
  CUDA(cudaFree(Managed));
  EXPECT_EQ(cudaMalloc((void **)&Device, 1L << 50), cudaErrorMemoryAllocation, "too much");
}

static void streams(void) {
  int *Device, *Pinned;
  cudaStream_t First, Second;
  cudaEvent_t Start, Filled;
  float Milliseconds = -1;
  CUDA(cudaMalloc((void **)&Device, Bytes));
  CUDA(cudaMallocHost((void **)&Pinned, Bytes));
  CUDA(cudaStreamCreate(&First));
  CUDA(cudaStreamCreateWithFlags(&Second, cudaStreamNonBlocking));
  CUDA(cudaEventCreate(&Start));
  CUDA(cudaEventCreate(&Filled));
  CUDA(cudaStreamWaitEvent(First, Filled, 0)); // Never recorded, so complete.
  CUDA(cudaEventRecord(Start, First));
  CUDA(cudaMemsetAsync(Device, 1, Bytes, First));
  CUDA(cudaEventRecord(Filled, First));
  CUDA(cudaStreamWaitEvent(Second, Filled, 0));
  CUDA(cudaMemcpyAsync(Pinned, Device, Bytes, cudaMemcpyDeviceToHost, Second));
  CUDA(cudaStreamSynchronize(Second));
  EXPECT_EQ(Pinned[99], 0x01010101, "a copy after an event");
  CUDA(cudaEventElapsedTime(&Milliseconds, Start, Filled));
  EXPECT_EQ(Milliseconds >= 0, 1, "the time");
  CUDA(cudaFreeHost(Pinned));
  CUDA(cudaFree(Device));
}

int main(void) {
  devices();
  memory();
  streams();
  // CHECK: error: cudaGraphCreate: the simulator's stand-in for libcudart lacks this function
  // CHECK-NOT: error
  for (int Round = 0; Round < 3; ++Round)
    EXPECT_EQ(cudaGraphCreate(&(cudaGraph_t){0}, 0), cudaErrorNotSupported, "another call");
}
