#include "runtime/tooling/source_text.h"

#include "support/format.h"

namespace ferry {
namespace {

/// Field \p Index of ";a;b;c;;", or empty if it is missing or the compiler did not know it.
std::string_view field(const char *Encoded, unsigned Index) {
  std::string_view Rest = Encoded ? Encoded : "";
  for (unsigned Skipped = 0; Skipped <= Index; ++Skipped) {
    size_t Separator = Rest.find(';');
    if (Separator == std::string_view::npos)
      return {};
    Rest.remove_prefix(Separator + 1);
  }
  Rest = Rest.substr(0, Rest.find(';'));
  return Rest == "unknown" ? std::string_view() : Rest;
}

} // namespace

std::string SourcePlace::text() const {
  std::string_view File = field(Encoded, 0);
  return File.empty() ? "" : format("{}:{}", File, field(Encoded, 2));
}

std::string VariableName::text() const {
  std::string_view Expression = field(Encoded, 0), File = field(Encoded, 1);
  // Flang puts the file first. A Fortran name has no dot, and a file's nearly always has one.
  if (Expression.find('.') != std::string_view::npos &&
      File.find_first_of("./<") == std::string_view::npos)
    std::swap(Expression, File);
  return Expression.empty() ? "data" : format("'{}'", Expression);
}

} // namespace ferry
