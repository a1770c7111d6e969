// How recording and replay both go through device memory, and find the pointers in it.
#pragma once

#include "runtime/record/manifest.h"
#include "support/elf_file.h"

#include <absl/functional/function_ref.h>

namespace ferry::record {

/// By their addresses.
using Blocks = std::map<uint64_t, Block>;

/// The block that holds \p Address, or else one that ends there. Null if there is none.
const Block *blockAround(const Blocks &All, uint64_t Address);

/// Memory is handled in pieces, so that a large block needs no second copy on the host. No piece
/// crosses a multiple of this.
inline constexpr uint64_t PieceBytes = 1 << 20;
Error forEachPiece(const Block &Whole,
                   absl::FunctionRef<Error(uint64_t Address, uint64_t Bytes)> Do);

/// Integers are mostly below this range, and floating-point numbers above it.
constexpr bool looksLikeAddress(uint64_t Word) { return Word >> 32 && !(Word >> 57); }

/// Visits each word of \p Piece, which is at \p Address, that may be a pointer: the \p Attached
/// ones, and the aligned ones that look like an address. Such a word is its own target.
void forEachPointer(ByteSpan Piece, uint64_t Address, const std::map<uint64_t, Pointer> &Attached,
                    absl::FunctionRef<void(uint64_t Offset, Pointer)> Visit);

} // namespace ferry::record
