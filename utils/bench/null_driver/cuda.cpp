// A libcuda that accepts code and runs none, so that a benchmark times the runtime alone. It has
// one sm_90 GPU. Memory is the host's, copies are done at once, and nothing is checked. Threads:
// any; it takes no lock.
#include "support/cubin_attributes.h"
#include "utils/simulator/cuda/api.h"
#include "utils/simulator/ptx/ptx.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

using namespace ferry;

struct CUfunc_st {
  std::vector<ptx::ParameterRecord> Parameters;
};

/// It borrows the image, which both runtimes keep. A module's look-ups come one at a time.
struct CUmod_st {
  ElfFile Image;
  std::map<std::string, std::vector<std::byte>> Variables = {};
  std::map<std::string, CUfunc_st> Kernels = {};
};

struct CUlinkState_st {
  std::vector<std::byte> Cubin;
};

namespace {

constexpr int Sm = 90, MaxThreads = 1024, SharedBytes = 48 << 10;
thread_local CUcontext Current = nullptr;

template <typename T, typename Value> CUresult give(T *Result, Value Given) {
  if (Result)
    *Result = static_cast<T>(Given);
  return CUDA_SUCCESS;
}

/// For what has no state. It only has to differ from null.
template <typename Handle> CUresult giveHandle(Handle *Result) {
  return give(Result, reinterpret_cast<Handle>(0x1000));
}

template <typename Pointer> CUresult allocate(Pointer *Result, size_t Bytes) {
  void *Address = nullptr;
  if (posix_memalign(&Address, 256, Bytes) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  return give(Result, reinterpret_cast<Pointer>(Address));
}

CUresult release(auto Address) {
  std::free(reinterpret_cast<void *>(Address));
  return CUDA_SUCCESS;
}

CUresult copy(auto To, auto From, size_t Bytes) {
  std::memcpy(reinterpret_cast<void *>(To), reinterpret_cast<const void *>(From), Bytes);
  return CUDA_SUCCESS;
}

int attribute(CUdevice_attribute Which) {
  switch (Which) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return Sm / 10;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return 132;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return 32;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    return MaxThreads;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
    return 2 * MaxThreads;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    return INT32_MAX;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
    return SharedBytes;
  default:
    return 0;
  }
}

std::vector<ptx::ParameterRecord> parametersIn(ByteSpan Info) {
  std::vector<ptx::ParameterRecord> Found;
  nvidia::forEachRecord(Info, nvidia::Attribute{ptx::ParameterAttribute},
                        [&](uint16_t, ByteSpan Payload) {
                          if (auto Record = readAt<ptx::ParameterRecord>(Payload))
                            Found.push_back(*Record);
                        });
  std::ranges::sort(Found, {}, &ptx::ParameterRecord::Index);
  return Found;
}

} // namespace

CUresult cuDriverGetVersion(int *Version) { return give(Version, 13000); }
CUresult cuGetErrorName(CUresult, const char **Name) { return give(Name, "an error"); }
CUresult cuGetErrorString(CUresult, const char **Text) {
  return give(Text, "the null driver failed");
}
CUresult cuDeviceGetCount(int *Count) { return give(Count, 1); }
CUresult cuDeviceGet(CUdevice *Device, int) { return give(Device, 0); }
CUresult cuCtxGetDevice(CUdevice *Device) { return give(Device, 0); }
CUresult cuDeviceGetUuid_v2(CUuuid *Id, CUdevice) { return give(Id, CUuuid{}); }
CUresult cuDeviceTotalMem(size_t *Bytes, CUdevice) { return give(Bytes, size_t{80} << 30); }
CUresult cuDeviceGetName(char *Name, int Capacity, CUdevice) {
  Name[std::string_view("Ferry null GPU").copy(Name, Capacity - 1)] = '\0';
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int *Value, CUdevice_attribute Which, CUdevice) {
  return give(Value, attribute(Which));
}

CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned *Flags, int *Active) {
  give(Flags, 0);
  return give(Active, 0);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *Context, CUdevice) { return giveHandle(Context); }
CUresult cuCtxGetCurrent(CUcontext *Context) { return give(Context, Current); }
CUresult cuCtxSetCurrent(CUcontext Context) { return give(&Current, Context); }
CUresult cuCtxGetLimit(size_t *Value, CUlimit) { return give(Value, 8 << 20); }
CUresult cuStreamCreate(CUstream *Stream, unsigned) { return giveHandle(Stream); }
CUresult cuEventCreate(CUevent *Event, unsigned) { return giveHandle(Event); }

CUresult cuMemAlloc(CUdeviceptr *Address, size_t Bytes) { return allocate(Address, Bytes); }
CUresult cuMemAllocManaged(CUdeviceptr *Address, size_t Bytes, unsigned) {
  return allocate(Address, Bytes);
}
CUresult cuMemAllocHost(void **Address, size_t Bytes) { return allocate(Address, Bytes); }
CUresult cuMemHostAlloc(void **Address, size_t Bytes, unsigned) { return allocate(Address, Bytes); }
CUresult cuMemFree(CUdeviceptr Address) { return release(Address); }
CUresult cuMemFreeHost(void *Address) { return release(Address); }
CUresult cuMemcpyHtoD(CUdeviceptr To, const void *From, size_t Bytes) {
  return copy(To, From, Bytes);
}
CUresult cuMemcpyDtoH(void *To, CUdeviceptr From, size_t Bytes) { return copy(To, From, Bytes); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr To, const void *From, size_t Bytes, CUstream) {
  return copy(To, From, Bytes);
}
CUresult cuMemcpyDtoHAsync(void *To, CUdeviceptr From, size_t Bytes, CUstream) {
  return copy(To, From, Bytes);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr To, CUdeviceptr From, size_t Bytes, CUstream) {
  return copy(To, From, Bytes);
}
CUresult cuMemsetD8Async(CUdeviceptr To, unsigned char Value, size_t Bytes, CUstream) {
  std::memset(std::bit_cast<void *>(To), Value, Bytes);
  return CUDA_SUCCESS;
}

CUresult cuLinkCreate(unsigned, CUjit_option *, void **, CUlinkState *Link) {
  return give(Link, new CUlinkState_st);
}
CUresult cuLinkAddData(CUlinkState Link, CUjitInputType, void *Text, size_t, const char *, unsigned,
                       CUjit_option *, void **) try {
  Link->Cubin = ptx::writeCubin(ptx::read(static_cast<const char *>(Text)), Sm, false);
  return CUDA_SUCCESS;
} catch (const ptx::Invalid &) {
  return CUDA_ERROR_INVALID_PTX;
}
CUresult cuLinkComplete(CUlinkState Link, void **Cubin, size_t *Bytes) {
  give(Bytes, Link->Cubin.size());
  return give(Cubin, Link->Cubin.data());
}
CUresult cuLinkDestroy(CUlinkState Link) {
  delete Link;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *Module, const void *Image, unsigned, CUjit_option *,
                            void **) {
  // Only the image's headers tell its size.
  const std::optional<ElfFile> Elf =
      ElfFile::open({static_cast<const std::byte *>(Image), INT32_MAX});
  return Elf ? give(Module, new CUmod_st{*Elf}) : CUDA_ERROR_INVALID_IMAGE;
}
CUresult cuModuleUnload(CUmodule Module) {
  delete Module;
  return CUDA_SUCCESS;
}
CUresult cuModuleGetGlobal(CUdeviceptr *Address, size_t *Bytes, CUmodule Module, const char *Name) {
  const std::optional<Elf64_Sym> Symbol = Module->Image.findSymbol(Name);
  if (!Symbol)
    return CUDA_ERROR_NOT_FOUND;
  const ByteSpan Value = Module->Image.contentsOf(Name);
  auto &Storage = Module->Variables.try_emplace(Name, Value.begin(), Value.end()).first->second;
  Storage.resize(Symbol->st_size);
  give(Bytes, Storage.size());
  return give(Address, std::bit_cast<CUdeviceptr>(Storage.data()));
}
CUresult cuModuleGetFunction(CUfunction *Function, CUmodule Module, const char *Name) {
  if (!Module->Image.defines(Name))
    return CUDA_ERROR_NOT_FOUND;
  const ByteSpan Info = Module->Image.section(std::string(".nv.info.") + Name);
  return give(Function, &Module->Kernels.try_emplace(Name, parametersIn(Info)).first->second);
}
FERRY_CUDA_EXPORT CUresult cuFuncGetParamInfo(CUfunction Function, size_t Index, size_t *Offset,
                                              size_t *Bytes) {
  if (Index >= Function->Parameters.size())
    return CUDA_ERROR_INVALID_VALUE;
  give(Offset, Function->Parameters[Index].Offset);
  return give(Bytes, Function->Parameters[Index].FourTimesBytes / 4);
}
CUresult cuFuncGetAttribute(int *Value, CUfunction_attribute Which, CUfunction) {
  return give(Value, Which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK           ? MaxThreads
                     : Which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? SharedBytes
                                                                                : 0);
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *Blocks, CUfunction, int Threads, size_t) {
  return give(Blocks, 2 * MaxThreads / Threads);
}
CUresult cuLaunchHostFunc(CUstream, CUhostFn Function, void *Argument) {
  Function(Argument);
  return CUDA_SUCCESS;
}
