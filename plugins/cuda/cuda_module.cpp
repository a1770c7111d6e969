#include "plugins/cuda/cuda_module.h"

#include <algorithm>

namespace ferry::plugin::cuda {
namespace {

/// Occupancy in threads hardly depends on the block size, so one usual size stands for all.
constexpr int TypicalBlockThreads = 128;

class CudaModule final : public Module {
public:
  CudaModule(const Context &In, const DeviceInfo &Gpu, CUmodule Raw) : In(In), Gpu(Gpu), Raw(Raw) {}
  ~CudaModule() override { warnOnFailure(FERRY_CUDA_IN(In, cuModuleUnload, Raw)); }

  Expected<std::optional<Global>> findGlobal(const std::string &Name) override {
    std::optional<Global> Found;
    FERRY_TRY(In.run([&]() -> Error {
      CUdeviceptr Address = 0;
      size_t Bytes = 0;
      CUresult Result = In.Cuda.cuModuleGetGlobal(&Address, &Bytes, Raw, Name.c_str());
      if (Result == CUDA_SUCCESS)
        Found = Global{reinterpret_cast<void *>(Address), Bytes};
      return Result == CUDA_ERROR_NOT_FOUND ? Error() : In.Cuda.check(Result, "cuModuleGetGlobal");
    }));
    return Found;
  }

  Expected<std::unique_ptr<Kernel>> findKernel(const std::string &Name) override {
    CUfunction Function = nullptr;
    if (Error Failure = FERRY_CUDA_IN(In, cuModuleGetFunction, &Function, Raw, Name.c_str()))
      return std::move(Failure).context(format("looking for kernel {}", Name));

    int MaxThreads = 0, SharedLimit = 0, BlocksPerUnit = 0;
    FERRY_TRY(FERRY_CUDA_IN(In, cuFuncGetAttribute, &MaxThreads,
                            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, Function));
    FERRY_TRY(FERRY_CUDA_IN(In, cuFuncGetAttribute, &SharedLimit,
                            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, Function));
    int Threads = std::min(MaxThreads, TypicalBlockThreads);
    FERRY_TRY(FERRY_CUDA_IN(In, cuOccupancyMaxActiveBlocksPerMultiprocessor, &BlocksPerUnit,
                            Function, Threads, 0));

    auto Found = std::make_unique<CudaKernel>(In, Function, SharedLimit);
    Found->MaxThreads = MaxThreads;
    Found->ResidentThreads = std::max(BlocksPerUnit, 1) * Threads * Gpu.ComputeUnits;
    if (In.Cuda.cuFuncGetParamInfo)
      FERRY_TRY(In.run([&] { return countParameters(*Found); }));
    return std::move(Found);
  }

private:
  Error countParameters(CudaKernel &Code) const {
    Code.ParameterBytes = 0;
    for (uint32_t Count = 0;; ++Count) {
      size_t Offset = 0, Bytes = 0;
      CUresult Result = In.Cuda.cuFuncGetParamInfo(Code.Function, Count, &Offset, &Bytes);
      if (Result == CUDA_ERROR_INVALID_VALUE) {
        Code.ParameterCount = Count;
        return {};
      }
      FERRY_TRY(In.Cuda.check(Result, "cuFuncGetParamInfo"));
      Code.ParameterBytes = Offset + Bytes;
    }
  }

  const Context &In;
  const DeviceInfo &Gpu;
  CUmodule Raw;
};

} // namespace

Error CudaKernel::raiseDynamicShared(uint32_t Bytes) {
  std::scoped_lock Lock(LimitMutex);
  if (Bytes <= DynamicSharedLimit)
    return {};
  if (Error Failure = FERRY_CUDA_IN(In, cuFuncSetAttribute, Function,
                                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, Bytes))
    return std::move(Failure).context(format("asking for {} bytes of shared memory", Bytes));
  DynamicSharedLimit = Bytes;
  return {};
}

Expected<std::unique_ptr<Module>> loadModule(const Context &In, const DeviceInfo &Gpu,
                                             const Image &Code) {
  CUmodule Raw = nullptr;
  FERRY_TRY(FERRY_CUDA_IN(In, cuModuleLoadDataEx, &Raw, Code.Bytes.data(), 0, nullptr, nullptr));
  return std::make_unique<CudaModule>(In, Gpu, Raw);
}

} // namespace ferry::plugin::cuda
