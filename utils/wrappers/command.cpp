#include "utils/wrappers/command.h"

#include "utils/wrappers/shared_limit.h"

#include <algorithm>
#include <cstdlib>
#include <fmt/format.h>

namespace fs = std::filesystem;

namespace ferry::wrapper {
namespace {

const std::string HostTriple = FERRY_HOST_TRIPLE;
const std::string NvidiaTriple = "nvptx64-nvidia-cuda";

bool isPresent(const fs::path &File) {
  std::error_code Ignored;
  return fs::exists(File, Ignored);
}

/// The first file that clang needs and \p Root lacks.
std::optional<fs::path> missingFromToolkit(const fs::path &Root) {
  for (const char *File :
       {"bin/ptxas", "bin/nvlink", "include/cuda.h", "nvvm/libdevice/libdevice.10.bc"})
    if (!isPresent(Root / File))
      return File;
  return std::nullopt;
}

std::optional<std::string> setting(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value && *Value ? std::optional<std::string>(Value) : std::nullopt;
}

/// A toolkit that the user names for Ferry is never passed over for another.
std::optional<std::string> chosenToolkit(const Request &R) {
  return R.CudaPath ? R.CudaPath : setting("FERRY_CUDA_ROOT");
}

std::optional<std::string> findToolkit(const Request &R) {
  if (const auto Chosen = chosenToolkit(R))
    return missingFromToolkit(*Chosen) ? std::nullopt : Chosen;
  for (const auto &Root : {std::optional<std::string>(FERRY_CUDA_DIR), setting("CUDA_HOME"),
                           setting("CUDA_PATH"), std::optional<std::string>("/usr/local/cuda")})
    if (Root && !Root->empty() && !missingFromToolkit(*Root))
      return Root;
  return std::nullopt;
}

class CommandBuilder {
public:
  CommandBuilder(const Request &R, const fs::path &LibraryDir)
      : R(R), LibraryDir(LibraryDir), DeviceRuntime(LibraryDir / NvidiaTriple / "libompdevice.a"),
        ClangFixes(LibraryDir / "ferry/clang-fixes.so"), Toolkit(findToolkit(R)) {}

  std::vector<std::string> build() && {
    if (!R.Offload.Nvidia.empty())
      requireNvidiaSupport();
    add("--start-no-unused-arguments", "-fopenmp");
    addTargets();
    // A device's pass would add its output to the host's, or use up the standard input.
    if (R.OnlyPreprocesses)
      add("--offload-host-only");
    if (R.Links) {
      addHostRuntime();
      addInputsTargets();
      addNvidiaLink();
    }
    add("--end-no-unused-arguments");
    const auto EndOfOptions = std::ranges::find(R.ClangArguments, "--");
    Arguments.insert(Arguments.end(), R.ClangArguments.begin(), EndOfOptions);
    // The first folder wins, so the user can name another build of the device runtime.
    if (R.Links)
      addForNvidiaLinker("-L" + DeviceRuntime.parent_path().native());
    Arguments.insert(Arguments.end(), EndOfOptions, R.ClangArguments.end());
    return std::move(Arguments);
  }

private:
  void add(auto &&...More) { (Arguments.emplace_back(More), ...); }
  /// For the clang that links the NVIDIA images.
  void addForNvidiaDriver(const std::string &Argument) {
    add("-Xlinker", fmt::format("--device-compiler={}={}", NvidiaTriple, Argument));
  }
  void addForNvidiaLinker(const std::string &Argument) {
    add("-Xoffload-linker-" + NvidiaTriple, Argument);
  }

  void requireNvidiaSupport() const {
    const std::string &Arch = R.Offload.Nvidia.front();
    if (const auto Chosen = chosenToolkit(R))
      if (const auto Missing = missingFromToolkit(*Chosen))
        throw UsageError(fmt::format("building for {} needs a CUDA toolkit, and '{}' has no {}; "
                                     "point {} at a toolkit, or use --offload-arch=host",
                                     Arch, *Chosen, Missing->native(),
                                     R.CudaPath ? "--cuda-path" : "FERRY_CUDA_ROOT"));
    if (!Toolkit)
      throw UsageError(fmt::format("building for {} needs a CUDA toolkit, and none was found; name "
                                   "one with --cuda-path=DIR, or use --offload-arch=host",
                                   Arch));
    if (!isPresent(DeviceRuntime))
      throw UsageError(fmt::format("building for {} needs '{}', which is missing; rebuild Ferry "
                                   "with a CUDA toolkit, or use --offload-arch=host",
                                   Arch, DeviceRuntime.native()));
  }

  void addTargets() {
    std::vector<std::string> Triples;
    if (R.Offload.Host || R.Offload.empty())
      Triples.push_back(HostTriple);
    if (!R.Offload.Nvidia.empty()) {
      Triples.push_back(NvidiaTriple);
      add("-Xarch_nvptx64", fmt::format("--offload-arch={}", fmt::join(R.Offload.Nvidia, ",")));
      add("--cuda-path=" + Toolkit.value_or(""), "-Wno-unknown-cuda-version");
      add("--libomptarget-nvptx-bc-path=" + (LibraryDir / "libomptarget-nvptx.bc").native());
      // Objects hold IR, so that the device runtime is optimized together with the kernels.
      add("-foffload-lto", "-Xarch_nvptx64", sharedLimit());
      add("-Xarch_nvptx64", "-fpass-plugin=" + ClangFixes.native());
    }
    add(fmt::format("-fopenmp-targets={}", fmt::join(Triples, ",")));
  }

  void addHostRuntime() {
    // RUNPATH rather than RPATH, so that LD_LIBRARY_PATH wins. -Wl, would split a path at a comma.
    add("-L" + LibraryDir.native(), "-Xlinker", "--enable-new-dtags");
    add("-Xlinker", "-rpath", "-Xlinker", LibraryDir.native());
    add("-Xoffload-linker-" + HostTriple, (LibraryDir / "ferry/host-device.o").native());
  }

  /// Lets a link take whatever its inputs were built for, though it does not name those targets.
  void addInputsTargets() {
    // An object that was also built for a GPU holds the host device's code as IR.
    add("-Xlinker", fmt::format("--device-compiler={}=-flto", HostTriple));
    // Clang takes device code from a static library only for architectures that it is told of. Its
    // name for the host's is "generic".
    if (R.Offload.Host || R.Offload.empty())
      add("-Xlinker", "--should-extract=generic");
    if (R.Offload.empty())
      for (const std::string_view Arch : nvidiaArchitectures())
        add("-Xlinker", fmt::format("--should-extract={}", Arch));
  }

  void addNvidiaLink() {
    if (R.Offload.Nvidia.empty()) {
      if (Toolkit)
        addForNvidiaDriver("--cuda-path=" + *Toolkit);
      addForNvidiaDriver("-flto");
      addForNvidiaLinker("-lompdevice");
    }
    addForNvidiaLinker(sharedLimit());
    addForNvidiaLinker("-mllvm=-load-pass-plugin=" + ClangFixes.native());
    // The device runtime supplies a barrier that this conversion forgets. It can do so only for
    // kernels that were converted before the optimizer saw the runtime.
    addForNvidiaLinker("-mllvm=-openmp-opt-disable-spmdization");
    // Below -O2 a link inlines nothing, not even what must be. A kernel would then call the
    // runtime's dispatch over every number of captures, which takes nearly all of a thread's
    // registers.
    const std::string Level = R.Optimization.value_or(R.Debug ? "0" : "2");
    if (Level == "0") {
      addForNvidiaDriver("-O0");
      addForNvidiaLinker("--lto-newpm-passes=always-inline,globaldce");
    } else if (Level == "1" || Level == "g" || Level.empty()) {
      addForNvidiaLinker("--lto-newpm-passes=lto<O2>");
    }
    if (R.EmbedIr)
      addForNvidiaLinker("-mllvm=-lto-embed-bitcode=optimized");
  }

  static std::string sharedLimit() {
    return fmt::format("-mllvm=-openmp-opt-shared-limit={}", OptimizerSharedBytes);
  }

  const Request &R;
  const fs::path LibraryDir;
  const fs::path DeviceRuntime;
  const fs::path ClangFixes;
  const std::optional<std::string> Toolkit;
  std::vector<std::string> Arguments;
};

} // namespace

std::vector<std::string> clangArguments(const Request &R, const fs::path &LibraryDir) {
  return CommandBuilder(R, LibraryDir).build();
}

} // namespace ferry::wrapper
