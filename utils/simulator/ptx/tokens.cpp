#include "utils/simulator/ptx/tokens.h"

#include "utils/simulator/ptx/ptx.h"

#include <algorithm>
#include <charconv>

namespace ferry::ptx {
namespace {

bool isLetter(char C) {
  return (C >= 'a' && C <= 'z') || (C >= 'A' && C <= 'Z') || C == '_' || C == '$' || C == '%';
}

bool isInWord(char C) { return isLetter(C) || (C >= '0' && C <= '9') || C == '.'; }

size_t past(std::string_view Text, std::string_view End, size_t From) {
  return std::min(Text.find(End, From), Text.size() - End.size()) + End.size();
}

} // namespace

bool isName(std::string_view Token) { return !Token.empty() && isLetter(Token.front()); }

void Tokens::advance() {
  for (;;) {
    Rest.remove_prefix(std::min(Rest.find_first_not_of(" \t\r\n"), Rest.size()));
    if (!Rest.starts_with("//") && !Rest.starts_with("/*"))
      break;
    Rest.remove_prefix(past(Rest, Rest[1] == '/' ? "\n" : "*/", 2));
  }
  size_t Length = Rest.starts_with('"') ? past(Rest, "\"", 1) : 0;
  // An opcode may have qualifiers such as ".shared::cta".
  while (!Rest.starts_with('"') && Length < Rest.size())
    if (isInWord(Rest[Length]))
      ++Length;
    else if (Length && Rest.substr(Length).starts_with("::"))
      Length += 2;
    else
      break;
  Current = Rest.substr(0, std::max<size_t>(Length, 1));
  Rest.remove_prefix(Current.size());
}

std::string_view Tokens::take() {
  const std::string_view Taken = Current;
  if (Taken.empty())
    fail("the text ends too soon");
  advance();
  return Taken;
}

bool Tokens::takeIf(std::string_view Wanted) {
  if (Current != Wanted)
    return false;
  advance();
  return true;
}

void Tokens::expect(std::string_view Wanted) {
  if (!takeIf(Wanted))
    fail("expected '" + std::string(Wanted) + "', not '" + std::string(Current) + "'");
}

uint64_t Tokens::takeNumber() {
  const bool IsNegative = takeIf("-");
  const bool IsHexadecimal = Current.size() > 2 && Current[0] == '0' && isLetter(Current[1]);
  const std::string_view Digits = Current.substr(IsHexadecimal ? 2 : 0);
  uint64_t Value = 0;
  const auto [End, Problem] =
      std::from_chars(Digits.begin(), Digits.end(), Value, IsHexadecimal ? 16 : 10);
  if (Problem != std::errc() || End != Digits.end())
    fail("expected a number, not '" + std::string(Current) + "'");
  advance();
  return IsNegative ? -Value : Value;
}

std::string_view Tokens::takeName() {
  if (!isName(Current))
    fail("expected a name, not '" + std::string(Current) + "'");
  return take();
}

void Tokens::skipLine() {
  Rest.remove_prefix(std::min(Rest.find('\n'), Rest.size()));
  advance();
}

void Tokens::fail(const std::string &Reason) const {
  throw Invalid("line " + std::to_string(1 + std::count(Whole.begin(), Current.begin(), '\n')) +
                ": " + Reason);
}

} // namespace ferry::ptx
