// Reads printf formats, for a kernel that packs the arguments and for the host that unpacks them.
// Device code has no standard library.
#pragma once

namespace ferry {

enum class PrintArgument : unsigned char {
  /// `%%`, or something that is not a conversion.
  None,
  Int,
  Long,
  Double,
  Pointer,
  String,
  /// `%n`, `%ls` and `%Lf`: an argument of 8 bytes that the host cannot use.
  Unsupported,
};

struct PrintConversion {
  /// From the `%` to just past the conversion's letter. Start is null if there is no conversion.
  const char *Start = nullptr, *End = nullptr;
  /// For each `*`, an int comes before the argument.
  bool TakesWidth = false, TakesPrecision = false;
  /// Negative unless the format has them in digits.
  int Width = -1, Precision = -1;
  PrintArgument Argument = PrintArgument::None;
};

namespace print_format {

constexpr bool isOneOf(char Letter, const char *Choices) {
  while (*Choices && *Choices != Letter)
    ++Choices;
  return *Choices != 0;
}

/// Moves \p Text past its digits, and returns their value, or a large one if they are too many.
constexpr int takeNumber(const char *&Text) {
  constexpr int Large = 100'000'000;
  int Value = 0;
  for (; *Text >= '0' && *Text <= '9'; ++Text)
    Value = Value < Large ? Value * 10 + (*Text - '0') : Value;
  return Value;
}

constexpr bool take(const char *&Text, char Letter) {
  if (*Text != Letter)
    return false;
  ++Text;
  return true;
}

/// \p Length is the last letter of the length modifier, or NUL.
constexpr PrintArgument argumentOf(char Length, char Letter) {
  if (isOneOf(Letter, "diouxXbB"))
    return Length == 0 || Length == 'h' ? PrintArgument::Int : PrintArgument::Long;
  if (isOneOf(Letter, "aAeEfFgG"))
    return Length == 0 || Length == 'l' ? PrintArgument::Double : PrintArgument::Unsupported;
  if (Letter == 's')
    return Length == 0 ? PrintArgument::String : PrintArgument::Unsupported;
  if (Letter == 'c')
    return PrintArgument::Int;
  if (Letter == 'p')
    return PrintArgument::Pointer;
  return Letter == 'n' ? PrintArgument::Unsupported : PrintArgument::None;
}

} // namespace print_format

/// The first conversion in \p Text, which ends in a NUL.
constexpr PrintConversion nextConversion(const char *Text) {
  using namespace print_format;
  while (*Text && *Text != '%')
    ++Text;
  PrintConversion Found;
  if (!*Text)
    return Found;
  Found.Start = Text++;
  while (isOneOf(*Text, "-+ #0'"))
    ++Text;
  Found.TakesWidth = take(Text, '*');
  if (!Found.TakesWidth)
    Found.Width = takeNumber(Text);
  if (take(Text, '.')) {
    Found.TakesPrecision = take(Text, '*');
    if (!Found.TakesPrecision)
      Found.Precision = takeNumber(Text);
  }
  char Length = 0;
  if (isOneOf(*Text, "hljztL"))
    Length = *Text++;
  if (Length == 'h' || Length == 'l')
    take(Text, Length);
  Found.Argument = argumentOf(Length, *Text);
  Found.End = *Text ? Text + 1 : Text;
  return Found;
}

} // namespace ferry
