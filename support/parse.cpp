#include "support/parse.h"

#include "support/errors.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace ferry {
namespace {

/// Takes the digits off the front of \p Text.
std::optional<uint64_t> takeNumber(std::string_view &Text, int Base = 10) {
  uint64_t Value = 0;
  auto [End, Problem] = std::from_chars(Text.begin(), Text.end(), Value, Base);
  if (Problem != std::errc())
    return std::nullopt;
  Text.remove_prefix(End - Text.begin());
  return Value;
}

/// The same for a number such as 2 or 1.5, with no sign and no exponent.
std::optional<double> takeDecimal(std::string_view &Text) {
  const std::string_view Digits = Text.substr(0, Text.find_first_not_of("0123456789."));
  double Value = 0;
  auto [End, Problem] = std::from_chars(Digits.begin(), Digits.end(), Value);
  if (Problem != std::errc())
    return std::nullopt;
  Text.remove_prefix(End - Digits.begin());
  return Value;
}

std::optional<unsigned> unitShift(const std::string &Unit) {
  if (Unit.empty() || Unit == "b")
    return 0;
  size_t Power = std::string_view("kmgt").find(Unit[0]);
  std::string Rest = Unit.substr(1);
  if (Power == std::string_view::npos || !(Rest.empty() || Rest == "b" || Rest == "ib"))
    return std::nullopt;
  return 10 * (Power + 1);
}

} // namespace

std::string_view trim(std::string_view Text) {
  constexpr std::string_view Blanks = " \t\r\n";
  size_t First = Text.find_first_not_of(Blanks);
  if (First == std::string_view::npos)
    return {};
  return Text.substr(First, Text.find_last_not_of(Blanks) + 1 - First);
}

std::string printable(std::string Text) {
  for (char &Each : Text)
    if (static_cast<unsigned char>(Each) < ' ' || Each == '\x7f')
      Each = '?';
  return Text;
}

std::vector<std::string_view> split(std::string_view Text, char Separator) {
  std::vector<std::string_view> Parts;
  for (size_t End = 0; End != std::string_view::npos; Text.remove_prefix(End + 1)) {
    End = Text.find(Separator);
    Parts.push_back(Text.substr(0, End));
  }
  return Parts;
}

std::string lowercase(std::string_view Text) {
  std::string Result(Text);
  for (char &Letter : Result)
    if (Letter >= 'A' && Letter <= 'Z')
      Letter += 'a' - 'A';
  return Result;
}

bool containsPattern(std::string_view Text, std::string_view Pattern) {
  for (const std::string_view Piece : split(Pattern, '*')) {
    size_t At = Text.find(Piece);
    // "app.c:1" is not meant for line 12.
    const auto CutsNumber = [&] {
      return !Piece.empty() && Piece.end() == Pattern.end() && std::isdigit(Piece.back()) &&
             At + Piece.size() < Text.size() && std::isdigit(Text[At + Piece.size()]);
    };
    while (At != Text.npos && CutsNumber())
      At = Text.find(Piece, At + 1);
    if (At == Text.npos)
      return false;
    Text.remove_prefix(At + Piece.size());
  }
  return true;
}

Expected<bool> parseSwitch(std::string_view Text) {
  std::string Word = lowercase(trim(Text));
  if (Word == "1" || Word == "on" || Word == "true" || Word == "yes")
    return true;
  if (Word == "0" || Word == "off" || Word == "false" || Word == "no")
    return false;
  return failure("expected on or off");
}

Expected<uint64_t> parseCount(std::string_view Text, uint64_t Least, uint64_t Most) {
  Text = trim(Text);
  std::optional<uint64_t> Value = takeNumber(Text);
  if (!Value || !Text.empty() || *Value < Least || *Value > Most)
    return failure("expected a whole number from {} to {}", Least, Most);
  return *Value;
}

Expected<uint32_t> parseBits(std::string_view Text) {
  Text = trim(Text);
  if (Text == "-1")
    return UINT32_MAX;
  bool Hexadecimal = Text.starts_with("0x") || Text.starts_with("0X");
  Text.remove_prefix(Hexadecimal ? 2 : 0);
  std::optional<uint64_t> Value = takeNumber(Text, Hexadecimal ? 16 : 10);
  if (!Value || !Text.empty() || *Value > UINT32_MAX)
    return failure("expected a mask such as 48 or 0x30, or -1 for everything");
  return *Value;
}

Expected<uint64_t> parseSize(std::string_view Text) {
  constexpr double Largest = 0x1p50;
  Text = trim(Text);
  // Without a unit, 1.024 is more likely a thousand and 24 than part of a byte.
  const bool HasPoint = Text.find('.') != std::string_view::npos;
  std::optional<double> Value = takeDecimal(Text);
  std::optional<unsigned> Shift = unitShift(lowercase(trim(Text)));
  const double Bytes = std::ldexp(Value.value_or(0), static_cast<int>(Shift.value_or(0)));
  if (!Value || !Shift || (HasPoint && !*Shift) || Bytes > Largest)
    return failure("expected a size such as 4096, 64K, 512MiB or 1.5G");
  return static_cast<uint64_t>(std::ceil(Bytes));
}

std::string describeBytes(uint64_t Bytes) {
  constexpr std::array Units{"KiB", "MiB", "GiB", "TiB"};
  const unsigned Power = std::min<unsigned>((std::bit_width(Bytes | 1) - 1) / 10, Units.size());
  return Power ? format("{:.1f} {}", Bytes / double(uint64_t{1} << 10 * Power), Units[Power - 1])
               : format("{} B", Bytes);
}

Expected<std::chrono::milliseconds> parseTime(std::string_view Text) {
  constexpr double Longest = 0x1p42;
  Text = trim(Text);
  const double Value = takeDecimal(Text).value_or(0);
  const std::string Unit = lowercase(trim(Text));
  const double Milliseconds = Unit == "ms" ? Value : Unit.empty() || Unit == "s" ? Value * 1e3 : 0;
  if (Milliseconds < 1 || Milliseconds > Longest)
    return failure("expected a time such as 30s or 500ms");
  return std::chrono::milliseconds(std::llround(Milliseconds));
}

} // namespace ferry
