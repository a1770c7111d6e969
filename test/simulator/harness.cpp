#include "test/simulator/harness.h"

#include <cstring>

namespace ferry::sim::test {

void gives(CUresult Expected, CUresult Actual, Here At) {
  if (Expected == Actual)
    return;
  const char *ExpectedName = nullptr, *ActualName = nullptr;
  cuGetErrorName(Expected, &ExpectedName);
  cuGetErrorName(Actual, &ActualName);
  ADD_FAILURE_AT(At.file_name(), At.line()) << "got " << ActualName << ", not " << ExpectedName;
}

std::string readCubin(const std::string &Name) { return readFile(CUBIN_DIR "/" + Name + ".cubin"); }

int attribute(CUdevice_attribute Which, CUdevice Ordinal) {
  int Value = -1;
  ok(cuDeviceGetAttribute(&Value, Which, Ordinal));
  return Value;
}

CUstream newStream(unsigned Flags) {
  CUstream Stream = nullptr;
  ok(cuStreamCreate(&Stream, Flags));
  return Stream;
}

CUevent newEvent() {
  CUevent Event = nullptr;
  ok(cuEventCreate(&Event, CU_EVENT_DISABLE_TIMING));
  return Event;
}

CUevent recordedEvent(CUstream Stream) {
  CUevent Event = newEvent();
  ok(cuEventRecord(Event, Stream));
  return Event;
}

CUdeviceptr deviceWords(size_t Count) {
  CUdeviceptr Address = 0;
  ok(cuMemAlloc(&Address, Count * sizeof(int)));
  return Address;
}

void *pinnedBytes(size_t Bytes) {
  void *Memory = nullptr;
  ok(cuMemAllocHost(&Memory, Bytes));
  return std::memset(Memory, 0, Bytes);
}

int readWord(CUdeviceptr Address) {
  int Value = 0;
  ok(cuMemcpyDtoH(&Value, Address, sizeof(Value)));
  return Value;
}

Gpu::Gpu(const std::string &Cubin, CUdevice Ordinal) {
  ok(cuInit(0));
  ok(cuDevicePrimaryCtxRetain(&Context, Ordinal));
  ok(cuCtxSetCurrent(Context));
  if (!Cubin.empty())
    ok(cuModuleLoadData(&Module, readCubin(Cubin).data()));
  Stream = newStream();
}

CUfunction Gpu::kernel(const char *Name) const {
  CUfunction Function = nullptr;
  ok(cuModuleGetFunction(&Function, Module, Name));
  return Function;
}

} // namespace ferry::sim::test
