#include "runtime/abi/section_lists.h"

#include "runtime/abi/host_abi.h"
#include "support/errors.h"

#include <ferry/compiler_abi.h>

#include <algorithm>

namespace ferry::abi {
namespace {

[[noreturn]] void refuse(const SectionList &List, const std::string &Why) {
  fatal(failure("the section {} {}; check its bounds", List.Name.text(), Why));
}

/// Takes \p Next into \p Last if it is one more of the single elements that an iterator names at
/// equal distances. They then cost what a strided section does.
bool extend(Section &Last, const Section &Next) {
  const size_t Bytes = Next.Pieces.PieceBytes;
  std::vector<Pattern::Axis> &Axes = Last.Pieces.Axes;
  if (Last.Base != Next.Base || Last.Pointer != Next.Pointer || Next.Begin < Last.Begin + Bytes)
    return false;
  if (Axes.empty())
    Axes.push_back({1, Next.Begin - Last.Begin});
  if (Next.Begin != Last.Begin + Axes.front().Count * Axes.front().StrideBytes)
    return false;
  ++Axes.front().Count;
  return true;
}

} // namespace

void SectionList::release() {
  if (!(std::exchange(Flags, Flags & ~SectionListIsUsedTwice) & SectionListIsUsedTwice))
    delete this;
}

FERRY_EXPORT SectionList *__tgt_ferry_begin_sections(const char *Name, uint64_t Flags,
                                                     const void *CopyKernelId) {
  return new SectionList{{Name}, Flags, CopyKernelId};
}

FERRY_EXPORT void __tgt_ferry_add_axis(SectionList *List, int64_t Lower, int64_t Length,
                                       int64_t Step, uint64_t StrideBytes) {
  if (Step < 1)
    refuse(*List, format("has a step of {}, and a step must be positive", Step));
  if (Length < 0)
    refuse(*List, format("has a length of {}", Length));
  List->Axes.push_back({Lower, Length, Step, StrideBytes});
}

FERRY_EXPORT void __tgt_ferry_add_section(SectionList *List, uintptr_t Pointer, uintptr_t Base,
                                          uintptr_t Array, size_t ElementBytes,
                                          uintptr_t ReplacedBegin, size_t ReplacedBytes) {
  constexpr double AddressSpaceBytes = 0x1p57;
  Section Made{Pointer, Base, Array, {ElementBytes}, ReplacedBegin, ReplacedBytes};
  const bool IsEmpty =
      !ElementBytes || std::ranges::count(List->Axes, 0, &SectionList::Axis::Length);
  for (size_t Index = List->Axes.size(); Index-- > 0;) {
    const auto [Lower, Length, Step, StrideBytes] = List->Axes[Index];
    Made.Begin += Lower * StrideBytes;
    if (IsEmpty)
      continue;
    const double Last = double(Lower) + double(Length - 1) * double(Step);
    if ((Last - double(Lower)) * double(StrideBytes) >= AddressSpaceBytes)
      refuse(*List, "has an impossible size");
    if (Index > 0 &&
        (Lower < 0 || Last * double(StrideBytes) >= double(List->Axes[Index - 1].StrideBytes)))
      refuse(*List, format("goes beyond the array's {} elements in dimension {}",
                           List->Axes[Index - 1].StrideBytes / StrideBytes, Index + 1));
    Made.Pieces.repeat(Length, Step * StrideBytes);
  }
  if (IsEmpty)
    Made.Pieces.PieceBytes = 0;
  if (!List->Axes.empty() || IsEmpty || List->Sections.empty() ||
      !extend(List->Sections.back(), Made))
    List->Sections.push_back(std::move(Made));
  List->Axes.clear();
}

} // namespace ferry::abi
