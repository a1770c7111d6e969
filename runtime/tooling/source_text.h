// The places and names that the compiler passes along. They stay encoded until someone reads them.
#pragma once

#include "support/kernel_names.h"

#include <string>

namespace ferry {

/// Where a construct is written. The compiler knows only under -g.
struct SourcePlace {
  /// ";file;function;line;column;;", or null.
  const char *Encoded = nullptr;
  /// "file:line", or empty.
  std::string text() const;
};

/// A list item as it is written in a clause. The compiler knows only under -g.
struct VariableName {
  /// ";expression;file;line;column;;", or null.
  const char *Encoded = nullptr;
  /// The expression in quotes, or "data".
  std::string text() const;
};

} // namespace ferry
