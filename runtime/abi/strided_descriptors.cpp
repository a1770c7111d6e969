#include "runtime/abi/strided_descriptors.h"

#include "runtime/process/runtime.h"
#include "support/errors.h"
#include "support/parse.h"

#include <ferry/map_type.h>

#include <algorithm>
#include <dlfcn.h>
#include <span>

namespace ferry::abi {
namespace {

constexpr size_t MostDimensions = 16;

/// Outermost first. The stride includes the step. A last record, {0, 1, bytes}, is the element's.
/// With Strides::InBytes, the offset is in bytes, and that record is {0, bytes, 1}.
struct Dimension {
  uint64_t Offset, Count, StrideBytes;

  bool mayBeElement() const { return Offset == 0 && Count == 1 && StrideBytes; }
};

/// From the item's text, which a program has under -g: for each pair of brackets at its end,
/// whether it may have a step. Leading subscripts count too. Empty if there is no text.
std::vector<bool> stepsIn(const char *EncodedName) {
  std::vector<bool> Steps;
  if (!EncodedName)
    return Steps;
  const std::string_view Encoded = EncodedName + 1;
  unsigned Depth = 0, Colons = 0;
  for (const char Next : Encoded.substr(0, Encoded.find(';'))) {
    if (Next == '[' && Depth++ == 0)
      Colons = 0;
    else if (Next == ']' && --Depth == 0)
      Steps.push_back(Colons > 1);
    else if (Depth == 0)
      Steps.clear();
    Colons += Next == ':';
  }
  return Steps;
}

/// The number of dimensions. As \p Size, clang passes the number of records or, if the innermost
/// count is a variable, that many elements' bytes.
Expected<size_t> rankOf(const Dimension *Records, size_t Size, bool SizeIsConstant,
                        size_t MostRank) {
  const auto Nests = [&](size_t Rank) {
    const uint64_t Element = Records[Rank].StrideBytes;
    return std::all_of(Records, Records + Rank, [&](const Dimension &Each) {
      return Each.StrideBytes && Each.StrideBytes % Element == 0;
    });
  };
  size_t Found = 0;
  for (size_t Rank = 1; Rank <= MostRank && !(Found && Rank >= Size); ++Rank) {
    const Dimension &Last = Records[Rank];
    const bool CountsBytes = !SizeIsConstant && Size == Records[Rank - 1].Count * Last.StrideBytes;
    if (!Last.mayBeElement() || !(Size == Rank + 1 || CountsBytes) || !Nests(Rank))
      continue;
    // A further `[0:1]` only makes a difference to how the offset before it is read.
    if (Found && (Records[Found - 1].Offset || Last.StrideBytes != Records[Found].StrideBytes))
      return failure("its number of dimensions may be {} or {}", Found, Rank);
    Found = Found ? Found : Rank;
    if (Size == Rank + 1 || Size > MostRank + 1)
      break;
  }
  if (!Found)
    return failure("it is in an unknown format, or has more than {} dimensions", MostDimensions);
  return Found;
}

/// Whether some step above 1 divides \p Stride into rows of at least \p Least. Both count elements.
bool mayHaveStep(uint64_t Stride, uint64_t Least) {
  for (uint64_t Step = 2; Step * Step <= Stride && Step <= Stride / Least; ++Step)
    if (Stride % Step == 0)
      return true;
  return Stride > 1 && Least == 1;
}

/// The offset of the first element. Clang gives an outer offset in rows, and not a row's size.
Expected<uint64_t> offsetOf(std::span<const Dimension> Dimensions, uint64_t Element,
                            const std::vector<bool> &Steps) {
  uint64_t Offset = 0, LeastRow = Element;
  for (size_t Inner = 0; Inner < Dimensions.size(); ++Inner) {
    const Dimension &Next = Dimensions[Dimensions.size() - 1 - Inner];
    const bool IsExact = Inner == 0 || (Inner < Steps.size() && !Steps[Steps.size() - 1 - Inner]) ||
                         !mayHaveStep(Next.StrideBytes / Element, LeastRow / Element);
    if (!IsExact && Next.Offset)
      return failure("dimension {} has a lower bound, and may have a step too",
                     Dimensions.size() - Inner);
    const uint64_t Row = Inner == 0 || !IsExact ? LeastRow : Next.StrideBytes;
    Offset += Next.Offset * Row;
    LeastRow = (Next.Offset + 1) * Row + (Next.Count - 1) * Next.StrideBytes;
  }
  return Offset;
}

/// The map types are among the constants of the binary that has the construct.
Strides stridesOf(const MapArguments &Maps) {
  for (const std::shared_ptr<Library> &Each : Runtime::get().libraries())
    if (!Each->File.segmentWith(Maps.Types).empty())
      return Each->Compiler->Sections;
  return Strides::InIndices;
}

/// Whether the item's text ends as `a[0:n:2]` does: with several elements, and a number other than
/// 1 for their step.
bool endsWithStep(const char *EncodedName) {
  const std::string_view Encoded = EncodedName + 1, Text = Encoded.substr(0, Encoded.find(';'));
  if (!Text.ends_with(']') || std::ranges::count(Text, ':') < 2)
    return false;
  const std::vector<std::string_view> Parts =
      split(Text.substr(Text.rfind('['), Text.size() - Text.rfind('[') - 1), ':');
  return Parts.size() == 3 && trim(Parts[1]) != "1" && parseCount(Parts[2], 2, UINT64_MAX);
}

Expected<size_t> guessRank(const MapArguments &Maps, uint32_t Index, size_t MostRank) {
  const auto *Records = static_cast<const Dimension *>(Maps.Begins[Index]);
  Expected<size_t> Rank = rankOf(Records, Maps.Sizes[Index], /*SizeIsConstant=*/false, MostRank);
  // The sizes are in the binary's constants unless one is a variable.
  if (Dl_info Holder; !Rank && dladdr(Maps.Sizes, &Holder))
    return rankOf(Records, Maps.Sizes[Index], /*SizeIsConstant=*/true, MostRank);
  return Rank;
}

} // namespace

Error refuseLostSteps(const MapArguments &Maps, uint32_t Count) {
  for (uint32_t Index = 0; Index < Count; ++Index)
    if (const char *Name = Maps.Names[Index]; Name && !(Maps.Types[Index] & map_type::Strided) &&
                                              endsWithStep(Name) &&
                                              stridesOf(Maps) == Strides::OnlyAcrossRows)
      return failure(
          "clang has dropped the step of {}; build the program with ferry-cc or ferry-c++",
          VariableName{Name}.text());
  return {};
}

Expected<Section> readDescriptor(const MapArguments &Maps, uint32_t Count, uint32_t Index) {
  const auto *Records = static_cast<const Dimension *>(Maps.Begins[Index]);
  const bool IsExact = stridesOf(Maps) == Strides::InBytes;
  const std::vector<bool> Steps = stepsIn(Maps.Names ? Maps.Names[Index] : nullptr);
  Expected<size_t> Rank =
      IsExact ? Expected<size_t>(Maps.Sizes[Index] - 1)
              : guessRank(Maps, Index,
                          Steps.empty() ? MostDimensions : std::min(Steps.size(), MostDimensions));
  if (!Rank)
    return Rank.takeError();

  const std::span Dimensions(Records, *Rank);
  const uint64_t Type = Maps.Types[Index], Parent = Type >> 48,
                 Element = Records[*Rank].Count * Records[*Rank].StrideBytes;
  Section Read{0, reinterpret_cast<uintptr_t>(Maps.Bases[Index]), 0, {Element}, 0, 0};
  if (Type & map_type::PointerAndObject)
    Read.Base = *reinterpret_cast<uintptr_t *>(Read.Base);
  if (std::ranges::count(Dimensions, 0, &Dimension::Count))
    return Section{0, Read.Base, Read.Base, {0}, 0, 0};
  for (size_t Axis = *Rank; Axis-- > 0;)
    Read.Pieces.repeat(Records[Axis].Count, Records[Axis].StrideBytes);

  if (Parent && !(Type & map_type::PointerAndObject)) {
    // For a member array the base is the struct's. The parent begins at its first member's element.
    if (std::count_if(Maps.Types, Maps.Types + Count,
                      [&](uint64_t Other) { return Other >> 48 == Parent; }) > 1)
      return failure("its place is lost among other members of its struct");
    Read.Begin = reinterpret_cast<uintptr_t>(Maps.Begins[Parent - 1]);
    return Read;
  }
  if (IsExact) {
    Read.Begin = Read.Base;
    for (const Dimension &Each : Dimensions)
      Read.Begin += Each.Offset;
    return Read;
  }
  Expected<uint64_t> Offset = offsetOf(Dimensions, Element, Steps);
  if (!Offset)
    return Offset.takeError();
  Read.Begin = Read.Base + *Offset;
  return Read;
}

} // namespace ferry::abi
