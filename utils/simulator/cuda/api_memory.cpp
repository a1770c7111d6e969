// Allocating, registering and freeing memory.
#include "utils/simulator/check/device/host_side.h"
#include "utils/simulator/cuda/driver.h"
#include "utils/simulator/engine/host_memory.h"
#include "utils/simulator/engine/settings.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

namespace {

uint64_t addressOf(const void *Pointer) { return reinterpret_cast<uint64_t>(Pointer); }

std::shared_ptr<Allocation> findBase(const Call &C, uint64_t Address,
                                     std::initializer_list<MemoryKind> Kinds) {
  std::shared_ptr<Allocation> A = C.D.Memory.find(Address);
  if (!A || A->Base != Address || std::find(Kinds.begin(), Kinds.end(), A->Kind) == Kinds.end())
    refuse(CUDA_ERROR_INVALID_VALUE,
           fmt::format("{:#x} is not the start of live memory that this call frees", Address));
  auto Block = C.D.PoolBlocks.find(A.get());
  require(Block == C.D.PoolBlocks.end() || !Block->second->freed(), "the memory is free already");
  return A;
}

void checkUnused(const Call &C, const char *Rule, const Allocation &A, const Clock &Before) {
  const UseHistory::Use *Use = A.Uses.findUnordered(Before);
  if (!Use && A.Alias)
    Use = A.Alias->Uses.findUnordered(Before);
  if (Use)
    C.breach(Rule,
             fmt::format("{} is in use by a {} on stream {}, and nothing orders that before "
                         "this call",
                         A.describe(), Use->How == UseHistory::Kind::Kernel ? "kernel" : "copy",
                         Use->When.Line->Id));
}

/// Pending kernels show what they touch only when they run, so the device is drained first.
void freeNow(Call &C, const std::shared_ptr<Allocation> &A) {
  ++C.D.Slow.Frees;
  checkUnused(C, "C27", *A, {});
  C.stallDevice(static_cast<Context &>(*A->Owner));
  checkUnused(C, "C27", *A, {});
  C.D.release(*A);
}

CUresult allocatePinned(const char *Name, void **Result, size_t Bytes, unsigned Flags) {
  constexpr unsigned Known =
      CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
  return enter(Name, [&](Call &C) {
    Context &Current = C.context();
    require(Result && (Flags & ~Known) == 0, "the result is null, or the flags are not valid");
    require(Bytes, "the size is 0");
    ++C.D.Slow.PinnedAllocations;
    C.stallDevice(Current);
    std::shared_ptr<Allocation> A = C.D.allocate(MemoryKind::Pinned, Bytes, Current);
    A->Portable = true; // Unified addressing makes it so, whatever the flags.
    *Result = reinterpret_cast<void *>(A->Base);
  });
}

std::shared_ptr<Allocation> newPoolBlock(Driver &D, size_t Bytes, Context &Owner) {
  std::shared_ptr<Allocation> A = D.allocate(MemoryKind::Device, Bytes, Owner);
  auto Block = D.PoolBlocks[A.get()] = std::make_shared<PoolBlock>();
  A->OnKernelTouch = [Block, &Touched = *A](const Ticket &Kernel, const Clock &Before) {
    if (!Block->admits(Kernel, Before))
      breach("C28", fmt::format("a kernel on stream {} uses {}, but is not ordered between its "
                                "allocation and its free",
                                Kernel.Line->Id, Touched.describe()));
  };
  return A;
}

std::shared_ptr<CudaStream> poolStream(Call &C, CUstream Handle) {
  C.context();
  require(!C.D.Traits.NoPools, "this device has no memory pools", CUDA_ERROR_NOT_SUPPORTED);
  return C.stream(Handle);
}

template <typename T> void store(void *To, T Value) { std::memcpy(To, &Value, sizeof(T)); }

} // namespace

CUresult cuMemGetInfo(size_t *Free, size_t *Total) {
  return enter(__func__, [&](Call &C) {
    uint64_t Used = C.context().Gpu->MemoryUsed;
    if (Free)
      *Free = settings().MemoryBytes - Used;
    if (Total)
      *Total = settings().MemoryBytes;
  });
}

CUresult cuMemAlloc(CUdeviceptr *Result, size_t Bytes) {
  return enter(__func__, [&](Call &C) {
    Context &Current = C.context();
    require(Result && Bytes, "the result is null, or the size is 0");
    *Result = C.D.allocate(MemoryKind::Device, Bytes, Current)->Base;
  });
}

CUresult cuMemAllocManaged(CUdeviceptr *Result, size_t Bytes, unsigned Flags) {
  return enter(__func__, [&](Call &C) {
    Context &Current = C.context();
    require(Result && Bytes, "the result is null, or the size is 0");
    require(Flags == CU_MEM_ATTACH_GLOBAL || Flags == CU_MEM_ATTACH_HOST,
            "the flags are not valid");
    std::shared_ptr<Allocation> A = C.D.allocate(MemoryKind::Managed, Bytes, Current);
    A->Portable = true;
    if (C.D.ManagedIsProtected)
      AddressSpace::protectFromHost(*A, true);
    *Result = A->Base;
  });
}

CUresult cuMemFree(CUdeviceptr Address) {
  return enter(__func__, [&](Call &C) {
    C.context();
    if (Address)
      freeNow(C, findBase(C, Address, {MemoryKind::Device, MemoryKind::Managed}));
  });
}

CUresult cuMemHostAlloc(void **Result, size_t Bytes, unsigned Flags) {
  return allocatePinned(__func__, Result, Bytes, Flags);
}

CUresult cuMemAllocHost(void **Result, size_t Bytes) {
  return allocatePinned(__func__, Result, Bytes, 0);
}

CUresult cuMemFreeHost(void *Pointer) {
  return enter(__func__, [&](Call &C) {
    C.context();
    if (Pointer)
      freeNow(C, findBase(C, addressOf(Pointer), {MemoryKind::Pinned}));
  });
}

CUresult cuMemHostRegister(void *Pointer, size_t Bytes, unsigned Flags) {
  constexpr unsigned Known =
      CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP | CU_MEMHOSTREGISTER_READ_ONLY;
  return enter(__func__, [&](Call &C) {
    Context &Current = C.context();
    uint64_t Address = addressOf(Pointer);
    bool ReadOnly = Flags & CU_MEMHOSTREGISTER_READ_ONLY;
    require(Bytes && (Flags & ~Known) == 0, "the size is 0, or the flags are not valid");
    require(C.D.Memory.regionOf(Address) == AddressSpace::Region::Elsewhere,
            "the memory is the driver's own");
    require(hostAccessTo(Address, Bytes) >= (ReadOnly ? HostAccess::Read : HostAccess::ReadWrite),
            "the range is not mapped, or is read-only and the flag for that is missing");
    ++C.D.Slow.PinnedAllocations;
    C.stallDevice(Current);
    require(!C.D.Memory.overlapsAny({Address, Address + Bytes}),
            "the range overlaps one that is registered", CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    auto Adopt = [&](MemoryKind Kind) {
      std::shared_ptr<Allocation> A = C.D.Memory.adopt(Kind, Pointer, Bytes, Current);
      require(A != nullptr, "no device address is left", CUDA_ERROR_OUT_OF_MEMORY);
      A->Portable = Flags & CU_MEMHOSTREGISTER_PORTABLE;
      A->ReadOnly = ReadOnly;
      return A;
    };
    std::shared_ptr<Allocation> Alias = C.D.Traits.HostAlias ? Adopt(MemoryKind::Alias) : nullptr;
    Adopt(MemoryKind::Registered)->Alias = std::move(Alias);
  });
}

CUresult cuMemHostUnregister(void *Pointer) {
  return enter(__func__, [&](Call &C) {
    C.context();
    std::shared_ptr<Allocation> A = C.D.Memory.find(addressOf(Pointer));
    require(A && A->Kind == MemoryKind::Registered && A->Base == addressOf(Pointer),
            "this is not the start of a registered range", CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    freeNow(C, A);
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *Result, void *Pointer, unsigned Flags) {
  return enter(__func__, [&](Call &C) {
    const Context &Current = C.context();
    std::shared_ptr<Allocation> A = C.D.Memory.find(addressOf(Pointer));
    require(Flags == 0, "the flags must be 0");
    require(A && (A->Kind == MemoryKind::Pinned || A->Kind == MemoryKind::Registered) &&
                (A->Portable || A->Owner == &Current),
            "the memory is not pinned for this context");
    output(Result) = A->deviceAddressOf(addressOf(Pointer));
  });
}

CUresult cuMemAllocAsync(CUdeviceptr *Result, size_t Bytes, CUstream Handle) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<CudaStream> S = poolStream(C, Handle);
    output(Result) = 0;
    if (!Bytes)
      return;
    std::shared_ptr<Allocation> A = S->Spare && S->Spare->Size == Bytes
                                        ? std::exchange(S->Spare, nullptr)
                                        : newPoolBlock(C.D, Bytes, S->Owner);
    std::vector<PoolBlock::Life> &Lives = C.D.PoolBlocks.at(A.get())->Lives;
    std::erase_if(Lives, [](const auto &L) { return L.BeforeFree && L.BeforeFree->completed(); });
    Lives.push_back({S->next(), std::nullopt});
    *Result = A->Base;
    C.submit(S, [A] {
      std::memset(A->Data.get(), JunkByte, A->Size);
      check::noteFresh(*A);
    });
  });
}

CUresult cuMemFreeAsync(CUdeviceptr Address, CUstream Handle) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<CudaStream> S = poolStream(C, Handle);
    if (!Address)
      return;
    std::shared_ptr<Allocation> A = findBase(C, Address, {MemoryKind::Device});
    checkUnused(C, "C28", *A, S->Frontier);
    auto Block = C.D.PoolBlocks.find(A.get());
    if (Block == C.D.PoolBlocks.end())
      refuseUnsupported("the simulator frees in stream order only what cuMemAllocAsync made");
    PoolBlock::Life &Last = Block->second->Lives.back();
    if (!S->Frontier.covers(Last.Birth))
      C.breach("C28", fmt::format("nothing orders the allocation of {} before it", A->describe()));
    Last.BeforeFree = S->Frontier;
    C.D.Memory.invalidateTranslations();
    C.dropSpare(S);
    if (A->Owner == &S->Owner)
      S->Spare = std::move(A);
    else
      C.submit(S, [&D = C.D, A] { D.release(*A); });
  });
}

CUresult cuPointerGetAttribute(void *Result, CUpointer_attribute Which, CUdeviceptr Address) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Allocation> A = C.D.Memory.find(Address);
    require(Result && A && !A->isKernelsOwn(), "the driver does not know this address");
    bool OnHost = A->Kind == MemoryKind::Pinned || A->Kind == MemoryKind::Registered ||
                  A->Kind == MemoryKind::Alias;
    bool Managed = A->Kind == MemoryKind::Managed;
    switch (Which) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return store(Result, addressOf(static_cast<Context *>(A->Owner)->Handle));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return store<unsigned>(Result, OnHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return store(Result, A->deviceAddressOf(Address));
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      require(OnHost || Managed, "the host has no address for device memory");
      return store<uint64_t>(Result, Managed ? Address : addressOf(A->at(Address)));
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return store<unsigned>(Result, Managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return store(Result, A->Owner->Device);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return store(Result, A->Base);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return store(Result, A->Size);
    default:
      refuseUnsupported(
          fmt::format("the simulator lacks pointer attribute {}", static_cast<int>(Which)));
    }
  });
}
