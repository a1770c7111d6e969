// -E, -M and -MM give the host's view of a file. Tools such as ccache and make must also learn what
// only GPU code includes.
#pragma once

#include "utils/compiler/driver/request.h"

#include <filesystem>

namespace ferry::wrapper {

/// Whether \p R only preprocesses, has a GPU, and has an output with room for more.
bool preprocessesForGpus(const Request &R);

/// Runs \p Clang, and gives its exit status. A list of dependencies gets a rule for each GPU. Text
/// gets line markers at its end: one for each further header, and one with a hash of the GPUs'
/// text.
int preprocess(const Request &R, const std::string &Clang, const std::filesystem::path &LibraryDir);

} // namespace ferry::wrapper
