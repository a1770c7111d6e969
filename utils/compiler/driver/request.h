// What a wrapper's command line asks for.
#pragma once

#include "utils/compiler/driver/targets.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ferry::wrapper {

/// What to print instead of running clang. The last two are for the installation's own files.
enum class Showing { Nothing, Compile, Link, CompileConfig, LinkConfig };

struct Request {
  Targets Offload;
  /// chooseTargets adds the GPU that this stands for.
  bool Native = false;
  bool Jit = false;
  /// It is for the host device only because the machine has no GPU.
  bool FoundNoGpu = false;
  /// Its GPUs are only the oldest of their kinds, from which the JIT is to reach all others.
  bool IsForEveryGpu = false;
  std::optional<std::string> CudaPath;
  std::optional<std::string> RocmPath;
  /// Clang would not pass these on to the AMD compilations by itself.
  std::vector<std::string> AmdOptions;
  /// The link lowers none of the kernels that are compiled here.
  bool KeepsGeneralRuntime = false;
  bool EmbedIr = true;
  bool Debug = false;
  bool Sanitizes = false;
  bool Verbose = false;
  bool Help = false;
  bool Version = false;
  Showing Shows = Showing::Nothing;
  /// Whether a source file is named. Sources in a response file are not seen.
  bool Compiles = false;
  bool HasResponseFile = false;
  bool Links = false;
  bool OnlyPreprocesses = false;
  /// What follows the last -O. Without that option, a link optimizes unless it has -g.
  std::optional<std::string> Optimization;
  /// Everything that is not the wrapper's own, untouched and in order.
  std::vector<std::string> ClangArguments;
};

/// Throws UsageError.
Request parseRequest(std::span<char *const> Arguments);

} // namespace ferry::wrapper
