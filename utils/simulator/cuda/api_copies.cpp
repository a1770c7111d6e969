// Copies and fills.
#include "utils/simulator/check/device/host_side.h"
#include "utils/simulator/cuda/driver.h"
#include "utils/simulator/engine/settings.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

namespace {

/// One end of a copy.
struct Operand {
  std::shared_ptr<Allocation> Memory; ///< Null for pageable memory.
  ByteRange Bytes;

  std::byte *data() const {
    return Memory ? Memory->at(Bytes.Begin) : reinterpret_cast<std::byte *>(Bytes.Begin);
  }
  size_t size() const { return Bytes.End - Bytes.Begin; }
  bool isPinned() const {
    return Memory && (Memory->Kind == MemoryKind::Pinned || Memory->Kind == MemoryKind::Registered);
  }
  bool isOnHost() const { return !Memory || isPinned() || Memory->Kind == MemoryKind::Managed; }
  size_t hash() const {
    return std::hash<std::string_view>()({reinterpret_cast<const char *>(data()), size()});
  }
};

enum class Side { Host, Device, Either };

struct End {
  Side Expected;
  uint64_t Address;
};
End onHost(const void *Pointer) { return {Side::Host, reinterpret_cast<uint64_t>(Pointer)}; }
End onDevice(CUdeviceptr Address) { return {Side::Device, Address}; }

Operand resolve(const Call &C, End Where, uint64_t Bytes) {
  const AddressSpace &Memory = C.D.Memory;
  Operand O{Memory.find(Where.Address), {Where.Address, Where.Address + Bytes}};
  bool Pageable = !O.Memory && Where.Expected != Side::Device && Where.Address &&
                  Memory.regionOf(Where.Address) == AddressSpace::Region::Elsewhere;
  if (!Pageable && !(O.Memory && O.Memory->contains(Where.Address, Bytes)))
    refuse(CUDA_ERROR_INVALID_VALUE, fmt::format("the range of {} bytes at {:#x} {}", Bytes,
                                                 Where.Address, Memory.explain(Where.Address)));
  require(Where.Expected != Side::Host || O.isOnHost(), "the host address is device memory");
  require(!O.Memory || !O.Memory->isKernelsOwn(),
          "the host cannot copy memory from a kernel's malloc");
  return O;
}

void noteUse(const Call &C, const CudaStream &S, const Operand &O, UseHistory::Kind How) {
  if (O.Memory)
    C.noteUse(S, *O.Memory, O.Bytes, How == UseHistory::Kind::Write);
}

void carryOut(const Operand &To, const std::byte *From) {
  check::noteCopy(To.Memory.get(), To.data(), From, To.size());
  std::memmove(To.data(), From, To.size());
  if (To.Memory)
    To.Memory->voidSeals(To.Bytes);
}

/// A copy that also checks that the host has left its pinned source alone.
Action sealedCopy(const Call &C, const Operand &To, const Operand &From) {
  std::list<Seal> &Seals = From.Memory->Seals;
  auto Own = Seals.insert(Seals.end(), {From.Bytes, From.hash()});
  C.D.Memory.invalidateTranslations();
  return [=, &Work = C.D.Work, Name = C.Name, Epoch = C.D.Work.callbackEpoch()] {
    // A callback earlier in the stream is entitled to fill the source.
    bool Binding = Own->Binding && Epoch % 2 == 0 && Epoch == Work.callbackEpoch();
    if (Binding && Own->Hash != From.hash())
      breach("C29", fmt::format("{}: the source, {} bytes in {}, changed before the copy had run",
                                Name, From.size(), From.Memory->describe()));
    From.Memory->Seals.erase(Own);
    carryOut(To, From.data());
  };
}

/// A call without a stream uses the null stream, and promises more than an asynchronous one.
void copy(Call &C, End Destination, End Source, size_t Bytes, std::optional<CUstream> Handle) {
  C.context();
  std::shared_ptr<CudaStream> S = C.stream(Handle.value_or(nullptr));
  if (!Bytes)
    return;
  Operand To = resolve(C, Destination, Bytes), From = resolve(C, Source, Bytes);
  require(!To.isPinned() || !To.Memory->ReadOnly, "the destination is registered as read-only");
  if (To.Bytes.overlaps(From.Bytes))
    C.breach("C32", "the source and the destination overlap");
  noteUse(C, *S, From, UseHistory::Kind::Read);
  noteUse(C, *S, To, UseHistory::Kind::Write);

  if (!Handle && !From.Memory && !To.isOnHost()) {
    // It returns once the data is staged, which is not the same as having arrived.
    Clock Earlier = S->Frontier;
    C.submit(S, [To, Staged = std::vector(From.data(), From.data() + Bytes)] {
      carryOut(To, Staged.data());
    });
    C.synchronize(Earlier, S->Owner);
    return;
  }

  Clock Done = S->Frontier;
  Done.add(S->next());
  if (Handle && From.isPinned() && !From.Memory->Alias && !settings().Eager)
    C.submit(S, sealedCopy(C, To, From));
  else
    C.submit(S, [To, From] { carryOut(To, From.data()); });

  if (!Handle && (To.isOnHost() || From.isOnHost())) {
    C.synchronize(Done, S->Owner);
  } else if ((!To.Memory || !From.Memory) && C.D.Dice.below(2)) {
    ++C.D.Slow.BlockingPageableCopies;
    C.stall(Done, S->Owner);
  }
}

CUresult copy(const char *Name, End To, End From, size_t Bytes,
              std::optional<CUstream> Handle = std::nullopt) {
  return enter(Name, [&](Call &C) { copy(C, To, From, Bytes, Handle); });
}

template <typename Element>
CUresult fill(const char *Name, CUdeviceptr Address, Element Value, size_t Width, CUstream Handle,
              size_t Height = 1, size_t Pitch = 0) {
  return enter(Name, [&](Call &C) {
    C.context();
    std::shared_ptr<CudaStream> S = C.stream(Handle);
    if (!Width || !Height)
      return;
    require(Width < size_t{1} << 48 && Height <= UINT32_MAX, "the size is too large");
    size_t RowBytes = Width * sizeof(Element);
    require(Address % sizeof(Element) == 0, "the address is not aligned to the element");
    require(Height == 1 || (Pitch >= RowBytes && Pitch <= MaxPitch && Pitch % sizeof(Element) == 0),
            "the pitch is smaller than a row, above MAX_PITCH, or not aligned to the element");
    Operand Whole = resolve(C, onDevice(Address), (Height - 1) * Pitch + RowBytes);
    for (size_t Row = 0; Row < Height; ++Row) {
      uint64_t Begin = Address + Row * Pitch;
      noteUse(C, *S, {Whole.Memory, {Begin, Begin + RowBytes}}, UseHistory::Kind::Write);
    }
    C.submit(S, [=] {
      for (size_t Row = 0; Row < Height; ++Row) {
        std::fill_n(reinterpret_cast<Element *>(Whole.data() + Row * Pitch), Width, Value);
        check::noteFill(Whole.data() + Row * Pitch, RowBytes);
      }
      Whole.Memory->voidSeals(Whole.Bytes);
    });
  });
}

} // namespace

CUresult cuMemcpyHtoD(CUdeviceptr To, const void *From, size_t Bytes) {
  return copy(__func__, onDevice(To), onHost(From), Bytes);
}

CUresult cuMemcpyDtoH(void *To, CUdeviceptr From, size_t Bytes) {
  return copy(__func__, onHost(To), onDevice(From), Bytes);
}

CUresult cuMemcpyDtoD(CUdeviceptr To, CUdeviceptr From, size_t Bytes) {
  return copy(__func__, onDevice(To), onDevice(From), Bytes);
}

CUresult cuMemcpy(CUdeviceptr To, CUdeviceptr From, size_t Bytes) {
  return copy(__func__, {Side::Either, To}, {Side::Either, From}, Bytes);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr To, const void *From, size_t Bytes, CUstream Handle) {
  return copy(__func__, onDevice(To), onHost(From), Bytes, Handle);
}

CUresult cuMemcpyDtoHAsync(void *To, CUdeviceptr From, size_t Bytes, CUstream Handle) {
  return copy(__func__, onHost(To), onDevice(From), Bytes, Handle);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr To, CUdeviceptr From, size_t Bytes, CUstream Handle) {
  return copy(__func__, onDevice(To), onDevice(From), Bytes, Handle);
}

CUresult cuMemcpyAsync(CUdeviceptr To, CUdeviceptr From, size_t Bytes, CUstream Handle) {
  return copy(__func__, {Side::Either, To}, {Side::Either, From}, Bytes, Handle);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr To, CUcontext ToContext, CUdeviceptr From,
                           CUcontext FromContext, size_t Bytes, CUstream Handle) {
  return enter(__func__, [&](Call &C) {
    for (auto [Address, Named] : {std::pair(To, ToContext), std::pair(From, FromContext)}) {
      Context &Owner = C.context(Named);
      C.checkHealth(Owner);
      std::shared_ptr<Allocation> A = C.D.Memory.find(Address);
      require(!A || A->Portable || A->Owner == &Owner,
              "an address does not belong to the context given with it");
    }
    copy(C, onDevice(To), onDevice(From), Bytes, Handle);
  });
}

CUresult cuMemsetD8(CUdeviceptr To, unsigned char Value, size_t Count) {
  return fill(__func__, To, Value, Count, nullptr);
}

CUresult cuMemsetD16(CUdeviceptr To, unsigned short Value, size_t Count) {
  return fill(__func__, To, Value, Count, nullptr);
}

CUresult cuMemsetD32(CUdeviceptr To, unsigned Value, size_t Count) {
  return fill(__func__, To, Value, Count, nullptr);
}

CUresult cuMemsetD8Async(CUdeviceptr To, unsigned char Value, size_t Count, CUstream Handle) {
  return fill(__func__, To, Value, Count, Handle);
}

CUresult cuMemsetD16Async(CUdeviceptr To, unsigned short Value, size_t Count, CUstream Handle) {
  return fill(__func__, To, Value, Count, Handle);
}

CUresult cuMemsetD32Async(CUdeviceptr To, unsigned Value, size_t Count, CUstream Handle) {
  return fill(__func__, To, Value, Count, Handle);
}

CUresult cuMemsetD2D8Async(CUdeviceptr To, size_t Pitch, unsigned char Value, size_t Width,
                           size_t Height, CUstream Handle) {
  return fill(__func__, To, Value, Width, Handle, Height, Pitch);
}

CUresult cuMemsetD2D16Async(CUdeviceptr To, size_t Pitch, unsigned short Value, size_t Width,
                            size_t Height, CUstream Handle) {
  return fill(__func__, To, Value, Width, Handle, Height, Pitch);
}

CUresult cuMemsetD2D32Async(CUdeviceptr To, size_t Pitch, unsigned Value, size_t Width,
                            size_t Height, CUstream Handle) {
  return fill(__func__, To, Value, Width, Handle, Height, Pitch);
}
