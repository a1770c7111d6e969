#include "runtime/tooling/source_text.h"

#include "support/format.h"

#include <cstdlib>
#include <cxxabi.h>
#include <memory>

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

std::string demangle(const std::string &Symbol) {
  if (!Symbol.starts_with("_Z"))
    return Symbol;
  std::unique_ptr<char, decltype(&std::free)> Plain(
      abi::__cxa_demangle(Symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return Plain ? Plain.get() : Symbol;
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

static std::string placeOfKernel(std::string_view Symbol) {
  // __omp_offloading_<device>_<file>_<function>_l<line>, with _<count> if a line has several.
  constexpr std::string_view Prefix = "__omp_offloading_";
  size_t Function = Symbol.find('_', Symbol.find('_', Prefix.size()) + 1) + 1;
  size_t LineMark = Symbol.rfind("_l");
  if (!Symbol.starts_with(Prefix) || Function <= Prefix.size() ||
      LineMark == std::string_view::npos || LineMark < Function)
    return "";
  std::string_view Line = Symbol.substr(LineMark + 2);
  return format("{}, line {}", demangle(std::string(Symbol.substr(Function, LineMark - Function))),
                Line.substr(0, Line.find('_')));
}

std::string describeKernel(std::string_view Symbol) {
  const std::string Place = placeOfKernel(Symbol);
  return Place.empty() ? format("kernel {}", Symbol) : format("kernel {} (in {})", Symbol, Place);
}

std::string titleOfKernel(std::string_view Symbol) {
  constexpr std::string_view Noise = "(anonymous namespace)::";
  std::string Title = placeOfKernel(Symbol);
  if (Title.empty())
    Title = demangle(std::string(Symbol));
  for (size_t At; (At = Title.find(Noise)) != std::string::npos;)
    Title.erase(At, Noise.size());
  return Title;
}

} // namespace ferry
