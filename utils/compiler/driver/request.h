// What a wrapper's command line asks for.
#pragma once

#include "utils/compiler/driver/options.h"
#include "utils/compiler/driver/targets.h"

#include <algorithm>
#include <optional>
#include <set>

namespace ferry::wrapper {

/// What to print instead of running clang. The last two are for the installation's own files.
enum class Showing { Nothing, Compile, Link, CompileConfig, LinkConfig };

struct Input {
  enum Kind : uint8_t { Source, Header, Fortran, Other };
  /// "-" is the standard input.
  std::string Path;
  Kind Is;
};

struct Request {
  bool has(auto... Ids) const {
    return std::ranges::any_of(Options, [=](const Option &Each) { return Each.is(Ids...); });
  }
  bool hasInput(Input::Kind Wanted) const;
  /// Those of the Options.
  std::vector<std::string> words() const;

  Targets Offload;
  /// What -fopenmp-targets names. chooseTargets adds a GPU for each that has none.
  std::set<std::string_view> GpuTriples;
  /// chooseTargets adds the GPU that this stands for.
  bool Native = false;
  bool Jit = false;
  /// It is for the host device only because the machine has no GPU.
  bool FoundNoGpu = false;
  /// The triples whose GPUs are only the oldest of their kinds, from which the JIT is to reach all
  /// others.
  std::set<std::string_view> PortableTriples;
  /// What else -Xopenmp-target gives, with its triple. Without one, it is for every device.
  std::vector<std::pair<std::string_view, std::string>> DeviceOptions;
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
  bool Links = false;
  /// With -r.
  bool LinksPartly = false;
  /// It makes a precompiled header.
  bool Precompiles = false;
  bool OnlyPreprocesses = false;
  /// What follows the last -O. Without that option, a link optimizes unless it has -g.
  std::optional<std::string> Optimization;
  /// Everything that is not the wrapper's own, untouched and in order.
  std::vector<Option> Options;
  std::vector<Input> Inputs;
};

/// Throws UsageError.
Request parseRequest(std::span<char *const> Arguments);

} // namespace ferry::wrapper
