#include "support/kernel_names.h"

#include "support/format.h"

#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <memory>

namespace ferry {
namespace {

std::string demangle(const std::string &Symbol) {
  if (!Symbol.starts_with("_Z"))
    return Symbol;
  std::unique_ptr<char, decltype(&std::free)> Plain(
      abi::__cxa_demangle(Symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return Plain ? Plain.get() : Symbol;
}

std::string placeOfKernel(std::string_view Symbol) {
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

} // namespace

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

std::string titleOfFunction(std::string_view Symbol) {
  // Clang names the functions that it makes of a construct after the one around them.
  const std::string_view Around =
      Symbol.substr(0, std::min(Symbol.find("_debug__"), Symbol.find("_omp_outlined")));
  if (const std::string Place = placeOfKernel(Around); !Place.empty())
    return "target region in " + Place.substr(0, Place.rfind(", line "));
  return (Around == Symbol ? "" : "parallel region in ") + demangle(std::string(Around));
}

std::string shortTitleOfKernel(std::string_view Symbol) {
  const std::string Title = titleOfKernel(Symbol);
  std::string Short;
  int Depth = 0;
  for (size_t At = 0; At < Title.size(); ++At) {
    if (Depth == 0 && Short.ends_with("operator"))
      for (const size_t End = At + 2; At < std::min(End, Title.size()) &&
                                      std::strchr("()<>=-", Title[At]) &&
                                      (Title[At] != '(' || At + 2 == End);)
        Short += Title[At++];
    const char Letter = Title[At];
    Depth += Letter == '(' || Letter == '<';
    if (Depth == 0)
      Short += Letter;
    Depth -= Depth > 0 && (Letter == ')' || Letter == '>');
  }
  for (const std::string_view Noise : {" const", "void "})
    for (size_t At; (At = Short.find(Noise)) != std::string::npos;)
      Short.erase(At, Noise.size());
  return Short;
}

} // namespace ferry
