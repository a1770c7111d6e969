// Whether a program that `ferry run` starts will get Ferry's runtime.
#pragma once

#include <ferry/error.h>

#include <string>

namespace ferry::cli {

/// Fails if \p Program would offload through another runtime, in this process's environment. A
/// script, and a library that is opened later, are not looked into.
Error checkRuntimeOf(const std::string &Program);

} // namespace ferry::cli
