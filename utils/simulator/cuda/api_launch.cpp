// A kernel's properties, and launching it.
#include "utils/simulator/cuda/driver.h"
#include "utils/simulator/engine/host_memory.h"

#include <cstdlib>
#include <cstring>

using namespace ferry::sim;
using namespace ferry::sim::cuda;

namespace {

uint32_t blocksPerSm(const Function &F, uint32_t Threads, uint64_t DynamicShared) {
  if (Threads > F.MaxThreads || DynamicShared > F.MaxDynamicSharedBytes)
    return 0;
  return F.Owner.Gpu->residentBlocks(Threads, F.Resources.Registers,
                                     F.Resources.SharedBytes + DynamicShared);
}

void checkShape(const Function &F, const Dim3 &Grid, const Dim3 &Block, unsigned DynamicShared) {
  require(Grid[0] && Grid[1] && Grid[2] && Block[0] && Block[1] && Block[2], "a dimension is 0");
  require(Grid[0] <= INT32_MAX && Grid[1] <= UINT16_MAX && Grid[2] <= UINT16_MAX,
          "the grid is too large");
  require(Block[0] <= MaxThreadsPerBlock && Block[1] <= MaxThreadsPerBlock && Block[2] <= 64 &&
              volume(Block) <= MaxThreadsPerBlock,
          "the block is too large");
  if (volume(Block) > F.MaxThreads)
    refuse(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
           fmt::format("'{}' allows {} threads in a block, not {}", F.Name, F.MaxThreads,
                       volume(Block)));
  require(DynamicShared <= F.MaxDynamicSharedBytes,
          "the dynamic shared memory exceeds the kernel's MAX_DYNAMIC_SHARED_SIZE_BYTES");
}

std::vector<std::byte> unpackExtra(const Program::Kernel &K, void **Extra) {
  const std::byte *Buffer = nullptr;
  const size_t *Size = nullptr;
  for (; *Extra != CU_LAUNCH_PARAM_END; Extra += 2) {
    if (*Extra == CU_LAUNCH_PARAM_BUFFER_POINTER && !Buffer)
      Buffer = static_cast<const std::byte *>(Extra[1]);
    else if (*Extra == CU_LAUNCH_PARAM_BUFFER_SIZE && !Size)
      Size = static_cast<const size_t *>(Extra[1]);
    else
      refuse(CUDA_ERROR_INVALID_VALUE, "`extra` has an unknown or repeated key, or no end");
  }
  if (!K.ParameterBytes && !Buffer)
    return {};
  size_t Bytes = 0;
  require(Buffer && readHostMemory(&Bytes, Size, sizeof(Bytes)) == sizeof(Bytes),
          "`extra` lacks the buffer, or a pointer to its size");
  if (Bytes != K.ParameterBytes)
    refuse(CUDA_ERROR_INVALID_VALUE,
           fmt::format("the kernel takes {} bytes of parameters, not {}", K.ParameterBytes, Bytes));
  return {Buffer, Buffer + Bytes};
}

std::vector<std::byte> packParameters(const Call &C, const Function &F, void **Values,
                                      void **Extra) {
  const Program::Kernel &K = F.Kernel;
  require(!Values || !Extra, "both kernelParams and extra are given");
  require(K.ParameterBytes <= (C.D.Traits.OldDriver ? 4096 : 32764),
          "the kernel has more bytes of parameters than this driver takes");
  if (Extra)
    return unpackExtra(K, Extra);
  std::vector<std::byte> Buffer(K.ParameterBytes);
  for (size_t I = 0; I < K.Parameters.size(); ++I) {
    require(Values && Values[I], "a parameter is missing");
    std::memcpy(&Buffer[K.Parameters[I].Offset], Values[I], K.Parameters[I].Size);
  }
  return Buffer;
}

void recordLaunch(const Launch &L, const Function &F, const CudaStream &S) {
  std::vector<uint64_t> Words;
  for (auto [Offset, Size] : F.Kernel.Parameters)
    for (uint32_t Done = 0; Done < Size; Done += 8)
      std::memcpy(&Words.emplace_back(), &L.Parameters[Offset + Done], std::min(Size - Done, 8U));
  record().launch({"cuda", L.Id, hostThreadId(), S.Line->Id, F.Owner.Device, L.Name, L.Grid,
                   L.BlockSize, Words});
}

bool imports(const Function &F, std::string_view Name) {
  return F.Kernel.Start && F.Home->Code->imports(*F.Kernel.Start, Name);
}

} // namespace

CUresult cuLaunchKernel(CUfunction Handle, unsigned GridX, unsigned GridY, unsigned GridZ,
                        unsigned BlockX, unsigned BlockY, unsigned BlockZ, unsigned DynamicShared,
                        CUstream Where, void **Values, void **Extra) {
  return enter(__func__, [&](Call &C) {
    Context &Current = C.context();
    std::shared_ptr<Function> F = C.function(Handle);
    std::shared_ptr<CudaStream> S = C.stream(Where);
    require(&F->Owner == &Current && &S->Owner == &Current,
            "the kernel or the stream does not belong to the current context",
            CUDA_ERROR_INVALID_HANDLE);
    Launch L;
    L.Grid = {GridX, GridY, GridZ};
    L.BlockSize = {BlockX, BlockY, BlockZ};
    checkShape(*F, L.Grid, L.BlockSize, DynamicShared);
    L.Parameters = packParameters(C, *F, Values, Extra);
    for (std::byte Hidden : std::as_bytes(std::span(F->HiddenParameters)))
      L.Parameters.push_back(Hidden);
    L.Id = nextNumber(Numbered::Launch);
    L.Name = F->Name;
    L.Code = F->Home->Code;
    L.Start = F->Kernel.Start;
    L.Entry = F->Kernel.Entry;
    L.WarpSize = WarpSize;
    L.DynamicSharedBytes = DynamicShared;
    L.SharedBytes = L.Code->sharedBytes() + DynamicShared;
    L.LosesLanesAcrossCalls = true; // Seen on an H100, in relocatable code from ptxas 13.0.
    // The driver makes room for what the linker could work out. For the rest there is the limit.
    L.StackIsStatic = F->Resources.StackBytes.has_value();
    L.StackBytes = std::max<uint32_t>(F->Resources.StackBytes.value_or(F->Resources.FrameBytes),
                                      Current.StackLimit);
    L.MaxResidentBlocks =
        Current.Gpu->smCount() * std::max(blocksPerSm(*F, volume(L.BlockSize), DynamicShared), 1U);

    Current.HeapIsFixed |= imports(*F, "malloc") || imports(*F, "free");
    Current.PrintfIsFixed |= imports(*F, "vprintf");
    F->Home->Launches.add(S->next());
    if (C.D.Traits.ExclusiveManaged && !isWaived("C34")) {
      C.D.KernelsOwningManagedMemory.add(S->next());
      C.D.updateManagedProtection();
    }
    if (record().enabled())
      recordLaunch(L, *F, *S);
    C.submit(S, std::move(L));
  });
}

CUresult cuFuncGetAttribute(int *Value, CUfunction_attribute Which, CUfunction Handle) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Function> F = C.function(Handle);
    output(Value) = [&]() -> uint32_t {
      switch (Which) {
      case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return F->MaxThreads;
      case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        return F->Resources.SharedBytes;
      case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        return F->Resources.StackBytes.value_or(F->Resources.FrameBytes);
      case CU_FUNC_ATTRIBUTE_NUM_REGS:
        return F->Resources.Registers;
      case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
        return F->Home->Image.Architecture.Sm;
      case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return F->MaxDynamicSharedBytes;
      default:
        require(Which < CU_FUNC_ATTRIBUTE_MAX, "there is no such attribute");
        refuseUnsupported(
            fmt::format("the simulator lacks function attribute {}", static_cast<int>(Which)));
      }
    }();
  });
}

CUresult cuFuncSetAttribute(CUfunction Handle, CUfunction_attribute Which, int Value) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Function> F = C.function(Handle);
    if (Which == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
      // A hint, which a driver is free to ignore.
      require(Value >= -1 && Value <= 100, "the carve-out is not a percentage");
      return;
    }
    require(Which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            "the attribute cannot be set");
    require(Value >= 0 && Value + F->Resources.SharedBytes <= F->Owner.Gpu->sharedOptInLimit(),
            "static and dynamic shared memory together exceed the device's limit");
    F->MaxDynamicSharedBytes = Value;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *Blocks, CUfunction Handle, int Threads,
                                                     size_t DynamicShared) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Function> F = C.function(Handle);
    require(Threads > 0, "the block size is not positive");
    output(Blocks) = blocksPerSm(*F, Threads, DynamicShared);
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int *MinGrid, int *BlockSize, CUfunction Handle,
                                          CUoccupancyB2DSize SharedFor, size_t DynamicShared,
                                          int Limit) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Function> F = C.function(Handle);
    require(MinGrid && BlockSize && Limit >= 0, "a result is null, or the limit is negative");
    *MinGrid = *BlockSize = 0;
    int Largest = Limit ? std::min<int>(Limit, F->MaxThreads) : F->MaxThreads;
    for (int Threads = Largest; Threads > 0; Threads = (Threads - 1) / WarpSize * WarpSize) {
      int Blocks = F->Owner.Gpu->smCount() *
                   blocksPerSm(*F, Threads, SharedFor ? SharedFor(Threads) : DynamicShared);
      if (Blocks * Threads > *MinGrid * *BlockSize) {
        *MinGrid = Blocks;
        *BlockSize = Threads;
      }
    }
  });
}

CUresult ferry::sim::cuda::getParameterInfo(CUfunction Handle, size_t Index, size_t *Offset,
                                            size_t *Size) {
  return enter("cuFuncGetParamInfo", [&](Call &C) {
    require(!C.D.Traits.OldDriver, "this driver is too old", CUDA_ERROR_NOT_SUPPORTED);
    const std::vector<Program::Kernel::Parameter> &All = C.function(Handle)->Kernel.Parameters;
    require(Index < All.size(), "the kernel has no such parameter");
    output(Offset) = All[Index].Offset;
    if (Size)
      *Size = All[Index].Size;
  });
}

// An old driver does not have this symbol. The nearest that one library can come is to resolve it
// to null, which dlsym passes on. The loader may call this before anything is initialized.
extern "C" decltype(&getParameterInfo) resolveParameterInfo() {
  const char *Profiles = std::getenv("FERRY_SIM_PROFILE");
  return Profiles && strcasestr(Profiles, "old-driver") ? nullptr : getParameterInfo;
}

FERRY_CUDA_EXPORT CUresult cuFuncGetParamInfo(CUfunction, size_t, size_t *, size_t *)
    __attribute__((ifunc("resolveParameterInfo")));
