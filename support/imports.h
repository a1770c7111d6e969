// Sending one loaded file's calls of another library's functions somewhere else.
#pragma once

#include "support/loaded_file.h"

#include <ferry/error.h>

#include <span>
#include <string_view>

namespace ferry {

struct Redirection {
  template <typename Function>
  Redirection(std::string_view Name, Function *To) : Name(Name), To(reinterpret_cast<void *>(To)) {}

  std::string_view Name;
  /// It has the named function's type, and lasts as long as the file.
  void *To;
};

/// Rewrites the table through which the file that holds \p Inside reaches these functions. Those
/// that it does not import are skipped. No other file is affected, in whatever order and scope the
/// libraries were loaded. Any thread may call it, also under the loader's lock.
Error redirectImports(const void *Inside, std::span<const Redirection> All);
bool imports(const void *Inside, std::string_view Function);
/// The names under which \p File asks for other libraries.
std::vector<std::string_view> neededLibraries(const LoadedFile &File);

} // namespace ferry
