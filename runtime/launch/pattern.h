// Where the bytes of a strided section lie.
#pragma once

#include <cstddef>
#include <vector>

namespace ferry {

/// Pieces of one size, at offsets from the first that a nest of strides gives. The pieces are
/// numbered by rising offset, and do not overlap.
struct Pattern {
  struct Axis {
    size_t Count, StrideBytes;
  };

  size_t PieceBytes;
  /// Innermost first. Empty for a contiguous section.
  std::vector<Axis> Axes = {};

  /// Repeats all that it has so far. \p Count is not zero.
  void repeat(size_t Count, size_t StrideBytes) {
    if (Count == 1)
      return;
    if (Axes.empty() && StrideBytes == PieceBytes)
      PieceBytes *= Count;
    else if (!Axes.empty() && StrideBytes == Axes.back().Count * Axes.back().StrideBytes)
      Axes.back().Count *= Count;
    else
      Axes.push_back({Count, StrideBytes});
  }

  size_t pieces() const {
    size_t Count = 1;
    for (const Axis &Each : Axes)
      Count *= Each.Count;
    return Count;
  }
  size_t offsetOf(size_t Piece) const {
    size_t Offset = 0;
    for (const Axis &Each : Axes) {
      Offset += Piece % Each.Count * Each.StrideBytes;
      Piece /= Each.Count;
    }
    return Offset;
  }
  /// From the first byte to the last, gaps included.
  size_t spanBytes() const { return offsetOf(pieces() - 1) + PieceBytes; }

  /// Calls \p Visit with the offsets of \p Count pieces, from number \p First on.
  template <typename Function> void forEach(size_t First, size_t Count, Function &&Visit) const {
    const Axis Inner = Axes.empty() ? Axis{1, 0} : Axes.front();
    for (size_t Piece = First, End = First + Count; Piece < End;) {
      size_t Offset = offsetOf(Piece);
      for (size_t Index = Piece % Inner.Count; Index < Inner.Count && Piece < End;
           ++Index, ++Piece, Offset += Inner.StrideBytes)
        Visit(Offset);
    }
  }
};

} // namespace ferry
