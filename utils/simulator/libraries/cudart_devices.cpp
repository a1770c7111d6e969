// The CUDA runtime's calls about devices.
#include "utils/simulator/libraries/cudart.h"

using namespace ferry::sim::cudart;

namespace {

template <typename... Parameters>
cudaError_t askDriver(CUresult (*Target)(Parameters...),
                      std::type_identity_t<Parameters>... Values) {
  const CUresult Failure = cuInit(0);
  return conclude(Failure ? Failure : Target(Values...));
}

} // namespace

cudaError_t cudaGetDeviceCount(int *Count) {
  if (Count)
    *Count = 0;
  return askDriver(cuDeviceGetCount, Count);
}

cudaError_t cudaSetDevice(int Device) { return conclude(choose(Device)); }
cudaError_t cudaGetDevice(int *Device) { return forward(cuCtxGetDevice, Device); }
cudaError_t cudaDeviceSynchronize() { return forward(cuCtxSynchronize); }

// The context stays, since the OpenMP runtime shares it.
cudaError_t cudaDeviceReset() { return cudaDeviceSynchronize(); }

// These flags only say how the host waits.
cudaError_t cudaSetDeviceFlags(unsigned Flags) {
  return conclude(Flags & ~cudaDeviceMask ? cudaErrorInvalidValue : cudaSuccess);
}

cudaError_t cudaDeviceGetAttribute(int *Value, cudaDeviceAttr Which, int Device) {
  return askDriver(cuDeviceGetAttribute, Value, static_cast<CUdevice_attribute>(Which), Device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *Into, int Device) {
  if (!Into)
    return conclude(cudaErrorInvalidValue);
  *Into = {};
  if (const cudaError_t Failure = askDriver(cuDeviceGetName, Into->name, sizeof Into->name, Device))
    return Failure;
  cuDeviceGetUuid(&Into->uuid, Device);
  cuDeviceTotalMem(&Into->totalGlobalMem, Device);
  const auto Read = [&](auto &Field, CUdevice_attribute Which) {
    int Value = 0;
    cuDeviceGetAttribute(&Value, Which, Device);
    Field = Value;
  };
  Read(Into->sharedMemPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  Read(Into->regsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  Read(Into->warpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  Read(Into->memPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
  Read(Into->maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  Read(Into->maxThreadsDim[0], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  Read(Into->maxThreadsDim[1], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
  Read(Into->maxThreadsDim[2], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
  Read(Into->maxGridSize[0], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  Read(Into->maxGridSize[1], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
  Read(Into->maxGridSize[2], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
  Read(Into->totalConstMem, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
  Read(Into->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  Read(Into->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  Read(Into->multiProcessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  Read(Into->integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED);
  Read(Into->canMapHostMemory, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
  Read(Into->concurrentKernels, CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS);
  Read(Into->pciBusID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
  Read(Into->pciDeviceID, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
  Read(Into->asyncEngineCount, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
  Read(Into->unifiedAddressing, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
  Read(Into->memoryBusWidth, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  Read(Into->l2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  Read(Into->maxThreadsPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  Read(Into->sharedMemPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  Read(Into->regsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  Read(Into->managedMemory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
  Read(Into->pageableMemoryAccess, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
  Read(Into->concurrentManagedAccess, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
  Read(Into->sharedMemPerBlockOptin, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  Read(Into->memoryPoolsSupported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *Value, cudaLimit Which) {
  return forward(cuCtxGetLimit, Value, static_cast<CUlimit>(Which));
}

cudaError_t cudaDeviceSetLimit(cudaLimit Which, size_t Value) {
  return forward(cuCtxSetLimit, static_cast<CUlimit>(Which), Value);
}

cudaError_t cudaDeviceCanAccessPeer(int *Can, int Device, int Peer) {
  return askDriver(cuDeviceCanAccessPeer, Can, Device, Peer);
}

cudaError_t cudaDeviceEnablePeerAccess(int Peer, unsigned Flags) {
  return inContext([&] {
    CUcontext Own = nullptr, Other = nullptr;
    cuCtxGetCurrent(&Own);
    const CUresult Failure = choose(Peer);
    cuCtxGetCurrent(&Other);
    cuCtxSetCurrent(Own);
    return Failure ? Failure : cuCtxEnablePeerAccess(Other, Flags);
  });
}
