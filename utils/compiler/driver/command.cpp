#include "utils/compiler/driver/command.h"

#include "utils/compiler/driver/archives.h"
#include "utils/compiler/driver/vendor_files.h"

#include <algorithm>
#include <fmt/format.h>

namespace fs = std::filesystem;

namespace ferry::wrapper {
namespace {

const std::string HostTriple = FERRY_HOST_TRIPLE;
const std::string NvidiaTriple = "nvptx64-nvidia-cuda";
const std::string AmdTriple = "amdgcn-amd-amdhsa";

class CommandBuilder {
public:
  CommandBuilder(const Request &R, const fs::path &LibraryDir)
      : R(R), LibraryDir(LibraryDir), ClangFixes(LibraryDir / "ferry/clang-fixes.so") {}

  std::vector<std::string> build() && {
    add("--start-no-unused-arguments");
    addCommon();
    addTargets();
    if (R.IsForEveryGpu)
      add("-DFERRY_PORTABLE_IR");
    // A device's pass would add its output to the host's, or use up the standard input.
    if (R.OnlyPreprocesses)
      add("--offload-host-only");
    if (R.Links)
      addLink();
    add("--end-no-unused-arguments");
    const auto EndOfOptions = std::ranges::find(R.ClangArguments, "--");
    Arguments.insert(Arguments.end(), R.ClangArguments.begin(), EndOfOptions);
    if (R.Sanitizes)
      limitDeviceSanitizers();
    if (R.Links)
      addDeviceRuntimeFolders();
    Arguments.insert(Arguments.end(), EndOfOptions, R.ClangArguments.end());
    return std::move(Arguments);
  }

  std::vector<std::string> buildLink() && {
    addLink();
    addDeviceRuntimeFolders();
    return std::move(Arguments);
  }

  std::vector<std::string> buildForAnyTarget(bool Links) && {
    // One command may have both, and must not get the plugin twice.
    if (Links) {
      add("-fopenmp");
      return std::move(*this).buildLink();
    }
    addCommon();
    addNvidiaCompiler();
    addAmdCompiler();
    return std::move(Arguments);
  }

private:
  void addCommon() {
    add("-fopenmp", "-idirafter", (LibraryDir.parent_path() / "include").native());
    add("-fplugin=" + (LibraryDir / "ferry/frontend.so").native());
    add("-fpass-plugin=" + ClangFixes.native());
    if (R.FoundNoGpu)
      add("-fplugin-arg-ferry-found-no-gpu");
    // Only a plugin that is loaded this way is there in time for its own options.
    if (R.KeepsGeneralRuntime)
      add("-fplugin=" + ClangFixes.native(), "-Xclang", "-mllvm", "-Xclang",
          "-ferry-general-runtime");
  }

  void add(auto &&...More) { (Arguments.emplace_back(More), ...); }
  /// For the clang that links the images of \p Triple.
  void addForDriver(const std::string &Triple, const std::string &Argument) {
    add("-Xlinker", fmt::format("--device-compiler={}={}", Triple, Argument));
  }
  void addForLinker(const std::string &Triple, const std::string &Argument) {
    add("-Xoffload-linker-" + Triple, Argument);
  }
  void addForCompiler(const std::string &Triple, const std::string &Argument) {
    add("-Xarch_" + Triple.substr(0, Triple.find('-')), Argument);
  }

  void addTargets() {
    std::vector<std::string> Triples;
    if (R.Offload.Host || R.Offload.empty())
      Triples.push_back(HostTriple);
    if (!R.Offload.Nvidia.empty()) {
      Triples.push_back(NvidiaTriple);
      addNvidiaTargets();
    }
    if (!R.Offload.Amd.empty()) {
      Triples.push_back(AmdTriple);
      addAmdTargets();
    }
    add(fmt::format("-fopenmp-targets={}", fmt::join(Triples, ",")));
  }

  void addNvidiaTargets() {
    add("--cuda-path=" + requireCudaToolkit(R));
    addNvidiaCompiler();
    addGpuTargets(NvidiaTriple, R.Offload.Nvidia, "a CUDA toolkit");
  }

  void addAmdTargets() {
    if (const auto Folder = findRocmDeviceLibraries(R))
      add("--rocm-device-lib-path=" + Folder->native());
    else
      addForCompiler(AmdTriple, "-nogpulib");
    addAmdCompiler();
    for (const std::string &Option : R.AmdOptions)
      addForCompiler(AmdTriple, Option);
    addGpuTargets(AmdTriple, R.Offload.Amd, "the HSA headers");
  }

  void addGpuTargets(const std::string &Triple, const std::vector<std::string> &Architectures,
                     std::string_view BuiltWith) {
    const fs::path DeviceRuntime = LibraryDir / Triple / "libompdevice.a";
    if (!isPresent(DeviceRuntime))
      throw UsageError(fmt::format("building for {} needs '{}', which is missing; rebuild Ferry "
                                   "with {}, or use --offload-arch=host",
                                   Architectures.front(), DeviceRuntime.native(), BuiltWith));
    addForCompiler(Triple, fmt::format("--offload-arch={}", fmt::join(Architectures, ",")));
  }

  void addNvidiaCompiler() {
    add("-Wno-unknown-cuda-version",
        "--libomptarget-nvptx-bc-path=" + (LibraryDir / "libomptarget-nvptx.bc").native());
    addGpuCompiler(NvidiaTriple);
  }

  void addAmdCompiler() {
    // As clang does for NVIDIA. The plugin guards statics in a way that suits a wavefront.
    addForCompiler(AmdTriple, "-fno-threadsafe-statics");
    addGpuCompiler(AmdTriple);
  }

  void addGpuCompiler(const std::string &Triple) {
    // Objects hold IR, so that the device runtime is optimized together with the kernels.
    add("-foffload-lto");
    addForCompiler(Triple, "-isystem" + (LibraryDir / "ferry/include").native());
  }

  /// These follow the user's options, to override them.
  void limitDeviceSanitizers() {
    add("--start-no-unused-arguments");
    add("-Xarch_device",
        "-fsanitize-ignorelist=" + (LibraryDir / "ferry/device-ignorelist.txt").native());
    // Clang warns that it ignores the option for these GPUs, and then instruments their code.
    addForCompiler(AmdTriple, "-fno-sanitize=all");
    add("--end-no-unused-arguments");
  }

  void addLink() {
    addHostRuntime();
    addInputsTargets();
    addNvidiaLink();
    addAmdLink();
  }

  /// The first folder wins, so the user can name another build of the device runtime before these.
  void addDeviceRuntimeFolders() {
    for (const std::string &Triple : {NvidiaTriple, AmdTriple})
      addForLinker(Triple, "-L" + (LibraryDir / Triple).native());
  }

  void addHostRuntime() {
    // RUNPATH rather than RPATH, so that LD_LIBRARY_PATH wins. -Wl, would split a path at a comma.
    add("-L" + LibraryDir.native(), "-Xlinker", "--enable-new-dtags");
    add("-Xlinker", "-rpath", "-Xlinker", LibraryDir.native());
    addForLinker(HostTriple, (LibraryDir / "ferry/host-device.o").native());
    if (R.Sanitizes)
      addSanitizerLink();
  }

  void addSanitizerLink() {
    addForDriver(HostTriple, "--ld-path=" + (LibraryDir / "ferry/sanitized-ld").native());
    // The simulator throws, which AddressSanitizer allows only if the program starts with a C++
    // library.
    if (std::ranges::count(R.ClangArguments, "-stdlib=libc++") == 0)
      add("-Wl,--push-state,--no-as-needed,-l:libstdc++.so.6,--pop-state");
  }

  /// Lets a link take whatever its inputs were built for, though it does not name those targets.
  void addInputsTargets() {
    // An object that was also built for a GPU holds the host device's code as IR.
    addForDriver(HostTriple, "-flto");
    for (const std::string &Object : objectsForArchivedTargets(R))
      add("-Xlinker", Object);
  }

  std::string linkLevel() const { return R.Optimization.value_or(R.Debug ? "0" : "2"); }

  void addNvidiaLink() {
    if (const auto Toolkit = findCudaToolkit(R))
      addForDriver(NvidiaTriple, "--cuda-path=" + *Toolkit);
    addForLinker(NvidiaTriple, "-mllvm=-load-pass-plugin=" + ClangFixes.native());
    addForLinker(NvidiaTriple, "--cuda-path=" + (LibraryDir / "ferry/cuda").native());
    // The back end crashes on a conversion between 128-bit integers and floating point.
    addForLinker(NvidiaTriple, "-mllvm=-expand-fp-convert-bits=64");
    addGpuLink(NvidiaTriple, "");
  }

  void addAmdLink() {
    addForLinker(AmdTriple, "--load-pass-plugin=" + ClangFixes.native());
    // A fixed number, so that the image is the same on every machine. Only an optimizing link can
    // keep the embedded IR in one piece.
    addForLinker(AmdTriple, linkLevel() == "0" ? "--lto-partitions=1" : "--lto-partitions=8");
    // The simulator needs that IR with its shared memory laid out.
    addGpuLink(AmdTriple, ",amdgpu-lower-module-lds");
  }

  void addGpuLink(const std::string &Triple, const std::string &LastPassesAtO0) {
    addForDriver(Triple, "-flto");
    addForLinker(Triple, "-lompdevice");
    // Below -O2 a link inlines nothing, not even what must be. A kernel would then call the
    // runtime's dispatch over every number of captures, which takes nearly all of a thread's
    // registers.
    const std::string Level = linkLevel();
    if (Level == "0") {
      addForDriver(Triple, "-O0");
      addForLinker(Triple, "--lto-newpm-passes=ferry-link-start,always-inline,globaldce,"
                           "ferry-link-end" +
                               LastPassesAtO0);
    } else if (Level == "1" || Level == "g" || Level.empty()) {
      addForLinker(Triple, "--lto-newpm-passes=lto<O2>");
    }
    if (R.Jit)
      addForLinker(Triple, "--lto-emit-llvm");
    else if (R.EmbedIr)
      addForLinker(Triple, "-mllvm=-lto-embed-bitcode=optimized");
  }

  const Request &R;
  const fs::path LibraryDir;
  const fs::path ClangFixes;
  std::vector<std::string> Arguments;
};

} // namespace

std::vector<std::string> clangArguments(const Request &R, const fs::path &LibraryDir) {
  return CommandBuilder(R, LibraryDir).build();
}

std::vector<std::string> configArguments(bool Links) {
  // Clang puts the file's folder, lib/ferry, in the token's place.
  return CommandBuilder({}, "<CFGDIR>/../../lib").buildForAnyTarget(Links);
}

std::vector<std::string> linkArguments(const Request &R, const fs::path &LibraryDir) {
  return CommandBuilder(R, LibraryDir).buildLink();
}

} // namespace ferry::wrapper
