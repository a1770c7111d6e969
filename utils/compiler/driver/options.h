// A command line as clang itself reads it.
#pragma once

#include <clang/Options/Options.h>
#include <span>
#include <string>
#include <vector>

namespace ferry::wrapper {

/// An option with its values, or an input.
struct Option {
  /// Whether it is one of \p Ids, an alias of one, or in one of those groups.
  bool is(auto... Ids) const { return (Kind.matches(Ids) || ...); }

  llvm::opt::Option Kind;
  std::vector<std::string> Values;
  /// As they were typed.
  std::vector<std::string> Words;
};

/// Puts the words of each response file in its place. Throws UsageError.
std::vector<std::string> expandResponseFiles(std::span<char *const> Words);

/// What neither clang nor flang knows is an OPT_UNKNOWN.
std::vector<Option> parseOptions(const std::vector<std::string> &Words);

/// Whether GPUs lack \p Given, which hardens, instruments or lays out the host's code.
bool isHostOnly(const Option &Given);

} // namespace ferry::wrapper
