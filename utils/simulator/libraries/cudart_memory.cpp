// The CUDA runtime's allocations, copies and fills.
#include "utils/simulator/libraries/cudart.h"

#include <optional>

using namespace ferry::sim::cudart;

namespace {

constexpr size_t PitchAlignment = 512;

/// The driver refuses a size of zero, for which the runtime gives null.
template <typename Function> cudaError_t allocate(void **Made, size_t Bytes, Function Allocate) {
  if (!Made)
    return conclude(cudaErrorInvalidValue);
  *Made = nullptr;
  return inContext([&] { return Bytes ? Allocate() : CUDA_SUCCESS; });
}

/// The runtime waits for the device first.
template <typename Function> cudaError_t release(const void *Pointer, Function Release) {
  return inContext([&] {
    const CUresult Failure = Pointer ? cuCtxSynchronize() : CUDA_SUCCESS;
    return Failure || !Pointer ? Failure : Release();
  });
}

CUdeviceptr *asAddress(void **Made) { return reinterpret_cast<CUdeviceptr *>(Made); }

template <typename T> T attributeOf(const void *Pointer, CUpointer_attribute Which) {
  T Value{};
  cuPointerGetAttribute(static_cast<void *>(&Value), Which, address(Pointer));
  return Value;
}

int enqueueCopy(void *To, const void *From, size_t Bytes, cudaMemcpyKind Kind,
                std::optional<CUstream> On) {
  switch (Kind) {
  case cudaMemcpyHostToDevice:
    return On ? cuMemcpyHtoDAsync(address(To), From, Bytes, *On)
              : cuMemcpyHtoD(address(To), From, Bytes);
  case cudaMemcpyDeviceToHost:
    return On ? cuMemcpyDtoHAsync(To, address(From), Bytes, *On)
              : cuMemcpyDtoH(To, address(From), Bytes);
  case cudaMemcpyDeviceToDevice:
  case cudaMemcpyHostToHost:
  case cudaMemcpyDefault:
    return On ? cuMemcpyAsync(address(To), address(From), Bytes, *On)
              : cuMemcpy(address(To), address(From), Bytes);
  }
  return cudaErrorInvalidMemcpyDirection;
}

/// Without a stream, it waits as cudaMemcpy does.
int copy(void *To, const void *From, size_t Bytes, cudaMemcpyKind Kind,
         std::optional<CUstream> On) {
  if (const int Failure = enqueueCopy(To, From, Bytes, Kind, On); Failure || !On)
    return Failure;
  // The runtime has read or written pageable memory by the time it returns.
  const bool IsPageable = !attributeOf<unsigned>(To, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) ||
                          !attributeOf<unsigned>(From, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
  return IsPageable ? cuStreamSynchronize(*On) : CUDA_SUCCESS;
}

cudaError_t copyRows(void *To, size_t ToPitch, const void *From, size_t FromPitch, size_t Width,
                     size_t Height, cudaMemcpyKind Kind, std::optional<CUstream> On) {
  return inContext([&] {
    int Failure = Width > ToPitch || Width > FromPitch ? cudaErrorInvalidPitchValue : cudaSuccess;
    if (!Failure && Width == ToPitch && Width == FromPitch)
      return copy(To, From, Width * Height, Kind, On);
    for (size_t Row = 0; Row < Height && !Failure; ++Row)
      Failure = copy(static_cast<char *>(To) + Row * ToPitch,
                     static_cast<const char *>(From) + Row * FromPitch, Width, Kind, On);
    return Failure;
  });
}

/// Simulated pages do not move, so a hint about them is only checked.
cudaError_t takeHint(const void *Pointer) {
  return inContext([&] {
    return attributeOf<unsigned>(Pointer, CU_POINTER_ATTRIBUTE_IS_MANAGED) ? cudaSuccess
                                                                           : cudaErrorInvalidValue;
  });
}

} // namespace

cudaError_t cudaMalloc(void **Made, size_t Bytes) {
  return allocate(Made, Bytes, [&] { return cuMemAlloc(asAddress(Made), Bytes); });
}

cudaError_t cudaMallocManaged(void **Made, size_t Bytes, unsigned Flags) {
  return allocate(Made, Bytes, [&] { return cuMemAllocManaged(asAddress(Made), Bytes, Flags); });
}

cudaError_t cudaMallocAsync(void **Made, size_t Bytes, cudaStream_t On) {
  return allocate(Made, Bytes, [&] { return cuMemAllocAsync(asAddress(Made), Bytes, On); });
}

cudaError_t cudaMallocPitch(void **Made, size_t *Pitch, size_t Width, size_t Height) {
  size_t Bytes = 0;
  if (!Pitch)
    return conclude(cudaErrorInvalidValue);
  *Pitch = (Width + PitchAlignment - 1) / PitchAlignment * PitchAlignment;
  if (*Pitch < Width || __builtin_mul_overflow(*Pitch, Height, &Bytes))
    return conclude(cudaErrorMemoryAllocation);
  return cudaMalloc(Made, Bytes);
}

cudaError_t cudaHostAlloc(void **Made, size_t Bytes, unsigned Flags) {
  return allocate(Made, Bytes, [&] { return cuMemHostAlloc(Made, Bytes, Flags); });
}

cudaError_t cudaMallocHost(void **Made, size_t Bytes) { return cudaHostAlloc(Made, Bytes, 0); }

cudaError_t cudaFree(void *Pointer) {
  return release(Pointer, [&] { return cuMemFree(address(Pointer)); });
}

cudaError_t cudaFreeHost(void *Pointer) {
  return release(Pointer, [&] { return cuMemFreeHost(Pointer); });
}

cudaError_t cudaFreeAsync(void *Pointer, cudaStream_t On) {
  return forward(cuMemFreeAsync, address(Pointer), On);
}

cudaError_t cudaHostRegister(void *Pointer, size_t Bytes, unsigned Flags) {
  return forward(cuMemHostRegister, Pointer, Bytes, Flags);
}

cudaError_t cudaHostUnregister(void *Pointer) { return forward(cuMemHostUnregister, Pointer); }

cudaError_t cudaHostGetDevicePointer(void **OnDevice, void *Pointer, unsigned Flags) {
  return forward(cuMemHostGetDevicePointer, asAddress(OnDevice), Pointer, Flags);
}

cudaError_t cudaMemGetInfo(size_t *Free, size_t *Total) {
  return forward(cuMemGetInfo, Free, Total);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *Into, const void *Pointer) {
  return inContext([&] {
    if (!Into)
      return cudaErrorInvalidValue;
    *Into = {};
    // Of the types that a pointer can have, the two APIs differ only in having one for managed
    // memory.
    Into->type = attributeOf<unsigned>(Pointer, CU_POINTER_ATTRIBUTE_IS_MANAGED)
                     ? cudaMemoryTypeManaged
                     : attributeOf<cudaMemoryType>(Pointer, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
    Into->device = Into->type ? attributeOf<int>(Pointer, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
                              : cudaInvalidDeviceId;
    Into->devicePointer = attributeOf<void *>(Pointer, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
    Into->hostPointer = Into->type ? attributeOf<void *>(Pointer, CU_POINTER_ATTRIBUTE_HOST_POINTER)
                                   : const_cast<void *>(Pointer);
    return cudaSuccess;
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void *Pointer, size_t, cudaMemLocation, unsigned,
                                 cudaStream_t) {
  return takeHint(Pointer);
}
cudaError_t cudaMemAdvise(const void *Pointer, size_t, cudaMemoryAdvise, cudaMemLocation) {
  return takeHint(Pointer);
}
#else
cudaError_t cudaMemPrefetchAsync(const void *Pointer, size_t, int, cudaStream_t) {
  return takeHint(Pointer);
}
cudaError_t cudaMemAdvise(const void *Pointer, size_t, cudaMemoryAdvise, int) {
  return takeHint(Pointer);
}
#endif

cudaError_t cudaMemcpy(void *To, const void *From, size_t Bytes, cudaMemcpyKind Kind) {
  return inContext([&] { return copy(To, From, Bytes, Kind, std::nullopt); });
}

cudaError_t cudaMemcpyAsync(void *To, const void *From, size_t Bytes, cudaMemcpyKind Kind,
                            cudaStream_t On) {
  return inContext([&] { return copy(To, From, Bytes, Kind, On); });
}

cudaError_t cudaMemcpy2D(void *To, size_t ToPitch, const void *From, size_t FromPitch, size_t Width,
                         size_t Height, cudaMemcpyKind Kind) {
  return copyRows(To, ToPitch, From, FromPitch, Width, Height, Kind, std::nullopt);
}

cudaError_t cudaMemcpy2DAsync(void *To, size_t ToPitch, const void *From, size_t FromPitch,
                              size_t Width, size_t Height, cudaMemcpyKind Kind, cudaStream_t On) {
  return copyRows(To, ToPitch, From, FromPitch, Width, Height, Kind, On);
}

cudaError_t cudaMemcpyPeer(void *To, int, const void *From, int, size_t Bytes) {
  return cudaMemcpy(To, From, Bytes, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *To, int, const void *From, int, size_t Bytes,
                                cudaStream_t On) {
  return cudaMemcpyAsync(To, From, Bytes, cudaMemcpyDeviceToDevice, On);
}

cudaError_t cudaMemset(void *To, int Value, size_t Bytes) {
  return cudaMemsetAsync(To, Value, Bytes, nullptr);
}

cudaError_t cudaMemsetAsync(void *To, int Value, size_t Bytes, cudaStream_t On) {
  return forward(cuMemsetD8Async, address(To), Value, Bytes, On);
}

cudaError_t cudaMemset2D(void *To, size_t Pitch, int Value, size_t Width, size_t Height) {
  return cudaMemset2DAsync(To, Pitch, Value, Width, Height, nullptr);
}

cudaError_t cudaMemset2DAsync(void *To, size_t Pitch, int Value, size_t Width, size_t Height,
                              cudaStream_t On) {
  return forward(cuMemsetD2D8Async, address(To), Pitch, Value, Width, Height, On);
}
