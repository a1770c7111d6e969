#include "runtime/launch/strided_copy.h"

#include "runtime/launch/device.h"
#include "runtime/launch/loaded_image.h"
#include "support/errors.h"

#include <ferry/compiler_abi.h>

#include <cstring>

namespace ferry {
namespace {

constexpr size_t MostBytesAtOnce = 4 << 20, LargestPiece = MostBytesAtOnce / 4, FewPieces = 4;

/// Some consecutive pieces, and the pinned memory that holds them packed.
struct Batch {
  size_t First, Count;
  Block Packed;
};

Error launchMover(Stream &On, const Kernel &Mover, const Pattern &Pieces, uintptr_t Device,
                  const Batch &Part, bool IsToDevice) {
  abi::SectionCopy Copy{};
  uint64_t Alignments = Device | Pieces.PieceBytes | sizeof(uint64_t);
  for (size_t Index = 0; auto &[Count, StrideBytes] : Copy.Axes) {
    const Pattern::Axis Next =
        Index < Pieces.Axes.size() ? Pieces.Axes[Index++] : Pattern::Axis{1, 0};
    Count = Next.Count;
    StrideBytes = Next.StrideBytes;
    Alignments |= StrideBytes;
  }
  Copy.Array = Device;
  Copy.Packed = reinterpret_cast<uintptr_t>(Part.Packed.Address);
  Copy.IsToArray = IsToDevice;
  Copy.UnitBytes = Alignments & -Alignments;
  Copy.UnitsInPiece = Pieces.PieceBytes / Copy.UnitBytes;
  Copy.FirstUnit = Part.First * Copy.UnitsInPiece;
  Copy.Units = Part.Count * Copy.UnitsInPiece;

  plugin::Grid Shape;
  Shape.Threads[0] = std::min(Mover.Native->MaxThreads, 256U);
  Shape.Blocks[0] =
      std::min<uint64_t>(Copy.Units, Mover.Native->ResidentThreads) / Shape.Threads[0] + 1;
  const auto Parameters = std::bit_cast<std::array<void *, sizeof Copy / sizeof(void *)>>(Copy);
  return On.reclaiming([&] { return On.native().launch(*Mover.Native, Shape, Parameters); });
}

/// \p Move enqueues a batch's work. The batch's memory is taken back after that.
template <typename Function> Error inBatches(Stream &On, const Pattern &Pieces, Function &&Move) {
  const size_t All = Pieces.pieces(), AtOnce = MostBytesAtOnce / Pieces.PieceBytes;
  for (size_t First = 0; First < All; First += AtOnce) {
    const size_t Count = std::min(AtOnce, All - First);
    Expected<Block> Packed = On.takeStaging(Count * Pieces.PieceBytes);
    if (!Packed)
      return Packed.takeError();
    Error Result = Move(Batch{First, Count, *Packed});
    On.freePinnedAfterTail(*Packed);
    FERRY_TRY(std::move(Result));
  }
  return {};
}

} // namespace

bool suitsCopyKernel(const Stream &On, const Pattern &Pieces) {
  // A tool that has turned reuse off follows each byte, so it must hear of each piece.
  return On.stages(1) && On.device().settings().ReusesMemory && Pieces.pieces() > FewPieces &&
         Pieces.PieceBytes <= LargestPiece && Pieces.Axes.size() <= abi::SectionCopy::MostAxes;
}

Error scatterToDevice(Stream &On, const Kernel &Mover, const Pattern &Pieces, uintptr_t Device,
                      const std::byte *Host) {
  return inBatches(On, Pieces, [&](const Batch &Part) {
    std::byte *Next = Part.Packed.Address;
    Pieces.forEach(Part.First, Part.Count, [&](size_t Offset) {
      Next = std::copy_n(Host + Offset, Pieces.PieceBytes, Next);
    });
    return launchMover(On, Mover, Pieces, Device, Part, /*IsToDevice=*/true);
  });
}

Error gatherToHost(Stream &On, const Kernel &Mover, const Pattern &Pieces, std::byte *Host,
                   uintptr_t Device) {
  return inBatches(On, Pieces, [&](const Batch &Part) -> Error {
    FERRY_TRY(launchMover(On, Mover, Pieces, Device, Part, /*IsToDevice=*/false));
    On.unpackAfterTail([Pieces, Part, Host] {
      const std::byte *Next = Part.Packed.Address;
      Pieces.forEach(Part.First, Part.Count, [&](size_t Offset) {
        std::memcpy(Host + Offset, Next, Pieces.PieceBytes);
        Next += Pieces.PieceBytes;
      });
    });
    return {};
  });
}

} // namespace ferry
