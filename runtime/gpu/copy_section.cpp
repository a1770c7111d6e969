// The body of the kernel that copies a strided section.
#include "runtime/gpu/gpu.h"

#include <ferry/compiler_abi.h>

namespace {

using namespace ferry;

template <typename Unit> void move(uint64_t To, uint64_t From) {
  *reinterpret_cast<Unit *>(To) = *reinterpret_cast<const Unit *>(From);
}

uint64_t offsetInArray(const abi::SectionCopy &Copy, uint64_t Unit) {
  uint64_t Offset = Unit % Copy.UnitsInPiece * Copy.UnitBytes, Piece = Unit / Copy.UnitsInPiece;
  for (unsigned Axis = 0; Piece && Axis < abi::SectionCopy::MostAxes; ++Axis) {
    Offset += Piece % Copy.Axes[Axis].Count * Copy.Axes[Axis].StrideBytes;
    Piece /= Copy.Axes[Axis].Count;
  }
  return Offset;
}

} // namespace

extern "C" void __ferry_copy_units(const abi::SectionCopy &Copy) {
  const uint64_t Threads = uint64_t{gpu::blockCount()} * gpu::blockSize();
  for (uint64_t Unit = uint64_t{gpu::blockId()} * gpu::blockSize() + gpu::threadId();
       Unit < Copy.Units; Unit += Threads) {
    const uint64_t InArray = Copy.Array + offsetInArray(Copy, Copy.FirstUnit + Unit);
    const uint64_t Packed = Copy.Packed + Unit * Copy.UnitBytes;
    const uint64_t To = Copy.IsToArray ? InArray : Packed, From = Copy.IsToArray ? Packed : InArray;
    if (Copy.UnitBytes == 8)
      move<uint64_t>(To, From);
    else if (Copy.UnitBytes == 4)
      move<uint32_t>(To, From);
    else if (Copy.UnitBytes == 2)
      move<uint16_t>(To, From);
    else
      move<uint8_t>(To, From);
  }
}
