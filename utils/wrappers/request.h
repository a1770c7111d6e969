// What a wrapper's command line asks for.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::wrapper {

/// A fault that the user can mend. Its text names the cause and the remedy.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The NVIDIA architectures that both clang 22 and the device runtime support.
std::span<const std::string_view> nvidiaArchitectures();

struct Targets {
  bool Host = false;
  /// In the order given, without repeats.
  std::vector<std::string> Nvidia;

  bool empty() const { return !Host && Nvidia.empty(); }
};

struct Request {
  Targets Offload;
  std::optional<std::string> CudaPath;
  bool EmbedIr = true;
  bool Debug = false;
  bool Help = false;
  bool Version = false;
  /// Whether a source file is named. Sources in a response file are not seen.
  bool Compiles = false;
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
