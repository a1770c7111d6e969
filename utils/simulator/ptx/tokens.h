#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ferry::ptx {

/// A cursor over PTX. A token is a word, a string, or one other character. Failures throw Invalid.
class Tokens {
public:
  explicit Tokens(std::string_view Text) : Whole(Text), Rest(Text) { advance(); }

  /// Empty at the end.
  std::string_view peek() const { return Current; }
  std::string_view take();
  bool takeIf(std::string_view Wanted);
  void expect(std::string_view Wanted);
  /// An integer, or the bits of a floating-point constant.
  uint64_t takeNumber();
  std::string_view takeName();
  /// For the directives that have no semicolon.
  void skipLine();

  [[noreturn]] void fail(const std::string &Reason) const;

private:
  void advance();

  std::string_view Whole, Rest, Current;
};

/// False for a number, a directive and punctuation.
bool isName(std::string_view Token);

} // namespace ferry::ptx
