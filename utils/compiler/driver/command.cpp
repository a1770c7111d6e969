#include "utils/compiler/driver/command.h"

#include "utils/compiler/driver/archives.h"
#include "utils/compiler/driver/vendor_files.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>

namespace fs = std::filesystem;
using namespace clang::options;

namespace ferry::wrapper {
namespace {

/// In those of the temporary files, which take their names from the sources.
bool hasCommaInNames(const Request &R) {
  const char *Folder = std::getenv("TMPDIR");
  return (Folder && std::strchr(Folder, ',')) ||
         std::ranges::any_of(
             R.Inputs, [](const Input &Each) { return Each.Path.find(',') != std::string::npos; });
}

class CommandBuilder {
public:
  CommandBuilder(const Request &R, const fs::path &LibraryDir)
      : R(R), LibraryDir(LibraryDir), ClangFixes(LibraryDir / "ferry/clang-fixes.so") {}

  std::vector<std::string> build() && {
    add("--start-no-unused-arguments");
    addCommon();
    addTargets();
    // A device's pass would add its output to the host's. It does not use precompiled headers.
    if ((R.OnlyPreprocesses || R.Precompiles) && !R.has(OPT_offload_device_only))
      add("--offload-host-only");
    if (R.Shows == Showing::Compile)
      addForPlainClang();
    else if (hasCommaInNames(R))
      allowCommas();
    if (R.Links)
      addLink();
    add("--end-no-unused-arguments");
    const auto EndOfOptions =
        std::ranges::find_if(R.Options, [](const Option &Each) { return Each.is(OPT__DASH_DASH); });
    std::for_each(R.Options.begin(), EndOfOptions, [&](const Option &Each) { addUsers(Each); });
    if (R.Sanitizes)
      limitDeviceSanitizers();
    if (R.Links)
      finishLink();
    std::for_each(EndOfOptions, R.Options.end(), [&](const Option &Each) { addUsers(Each); });
    return std::move(Arguments);
  }

  std::vector<std::string> buildLink() && {
    addLink();
    finishLink();
    return std::move(Arguments);
  }

  std::vector<std::string> buildForAnyTarget(bool Links) && {
    // One command may have both, and must not get the plugin twice.
    if (Links) {
      add("-fopenmp");
      return std::move(*this).buildLink();
    }
    addCommon();
    addForPlainClang();
    addNvidiaCompiler();
    addAmdCompiler();
    return std::move(Arguments);
  }

private:
  void addUsers(const Option &Given) {
    // Clang's driver would take the precompiled header, and warn for AMD's compilation.
    if (Given.is(OPT_include) &&
        (isPresent(Given.Values.front() + ".gch") || isPresent(Given.Values.front() + ".pch")))
      return add("-Xclang", "-include", "-Xclang", Given.Values.front());
    if (isHostOnly(Given))
      add("-Xarch_host");
    Arguments.insert(Arguments.end(), Given.Words.begin(), Given.Words.end());
  }

  void addCommon() {
    add("-fopenmp", "-idirafter", (LibraryDir.parent_path() / "include").native());
    for (const char *Plugin : {"ferry/version-check.so", "ferry/frontend.so"})
      add("-fplugin=" + (LibraryDir / Plugin).native());
    add("-fpass-plugin=" + ClangFixes.native());
    if (R.FoundNoGpu)
      add("-fplugin-arg-ferry-found-no-gpu");
    // Only a plugin that is loaded this way is there in time for its own options.
    if (R.KeepsGeneralRuntime)
      add("-fplugin=" + ClangFixes.native(), "-Xclang", "-mllvm", "-Xclang",
          "-ferry-general-runtime");
  }

  void allowCommas() { add("-B" + (LibraryDir / "ferry/tools").native()); }

  /// No wrapper will see the command that these arguments join.
  void addForPlainClang() {
    allowCommas();
    add("-Xclang", "-imacros" + (LibraryDir / "ferry/include/ferry_preprocessing.h").native());
  }

  void add(auto &&...More) { (Arguments.emplace_back(More), ...); }
  /// For the clang that links the images of \p Triple.
  void addForDriver(std::string_view Triple, const std::string &Argument) {
    add("-Xlinker", fmt::format("--device-compiler={}={}", Triple, Argument));
  }
  void addForLinker(std::string_view Triple, const std::string &Argument) {
    add(fmt::format("-Xoffload-linker-{}", Triple), Argument);
  }
  void addForCompiler(std::string_view Triple, const std::string &Argument) {
    add(fmt::format("-Xarch_{}", Triple.substr(0, Triple.find('-'))), Argument);
  }

  void addTargets() {
    std::vector<std::string_view> Triples;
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
    for (const auto &[For, Argument] : R.DeviceOptions)
      for (const std::string_view Triple : Triples)
        if (For.empty() || For == Triple)
          add(fmt::format("-Xopenmp-target={}", Triple), Argument);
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

  void addGpuTargets(std::string_view Triple, const std::vector<std::string> &Architectures,
                     std::string_view BuiltWith) {
    const fs::path DeviceRuntime = LibraryDir / Triple / "libompdevice.a";
    if (!isPresent(DeviceRuntime))
      throw UsageError(fmt::format("building for {} needs '{}', which is missing; rebuild Ferry "
                                   "with {}, or use --offload-arch=host",
                                   Architectures.front(), DeviceRuntime.native(), BuiltWith));
    addForCompiler(Triple, fmt::format("--offload-arch={}", fmt::join(Architectures, ",")));
    if (R.PortableTriples.contains(Triple))
      addForCompiler(Triple, "-DFERRY_PORTABLE_IR");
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

  void addGpuCompiler(std::string_view Triple) {
    // Objects hold IR, so that the device runtime is optimized together with the kernels.
    add("-foffload-lto");
    addForCompiler(Triple, "-isystem" + (LibraryDir / "ferry/include").native());
    // GPU code has the host's macros, for the system's headers. These would bring in its
    // intrinsics.
    const std::vector OfX86{"__MMX__", "__SSE__", "__SSE2__", "__SSE_MATH__", "__SSE2_MATH__"},
        OfArm{"__ARM_NEON", "__ARM_NEON_FP", "__ARM_FEATURE_SVE", "__ARM_FEATURE_SVE2"};
    const bool IsOnArm = HostTriple.starts_with("aarch64");
    for (const char *Macro : IsOnArm ? OfArm : OfX86)
      addForCompiler(Triple, fmt::format("-U{}", Macro));
    // Clang would give `char` a sign on the GPU alone. The user's own choice comes later, and wins.
    if (IsOnArm)
      add("-funsigned-char");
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

  /// These follow the user's inputs.
  void finishLink() {
    // The first folder wins, so the user can name another build of the device runtime before these.
    for (const std::string_view Triple : {NvidiaTriple, AmdTriple})
      addForLinker(Triple, "-L" + (LibraryDir / Triple).native());
    // Clang calls that library for atomics of more than 8 bytes.
    add("-Wl,--push-state,--as-needed,-latomic,--pop-state");
    for (const char *Word : {"--push-state", "--as-needed", "-latomic", "--pop-state"})
      addForLinker(HostTriple, Word);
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
    if (std::ranges::count(R.words(), "-stdlib=libc++") == 0)
      add("-Wl,--push-state,--no-as-needed,-l:libstdc++.so.6,--pop-state");
  }

  /// Lets a link take whatever its inputs were built for, though it does not name those targets.
  void addInputsTargets() {
    // An object that was also built for a GPU holds the host device's code as IR.
    addForDriver(HostTriple, "-flto");
    add("-B" + (LibraryDir / "ferry/linker").native());
    if (R.Offload.empty())
      return;
    std::vector<std::string_view> Wanted;
    if (R.Offload.Host)
      Wanted.emplace_back("host");
    for (const std::string_view Triple : {NvidiaTriple, AmdTriple}) {
      const std::vector<std::string> &Named = R.Offload.of(Triple);
      Wanted.insert(Wanted.end(), Named.begin(), Named.end());
      if (Named.empty() && R.GpuTriples.contains(Triple))
        Wanted.push_back(Triple);
    }
    add("-Xlinker", fmt::format("{}{}", WantedDevicesOption, fmt::join(Wanted, ",")));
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
    // keep the embedded IR in one piece, and an image that is only IR must stay whole.
    addForLinker(AmdTriple,
                 linkLevel() == "0" || R.Jit ? "--lto-partitions=1" : "--lto-partitions=8");
    // The simulator needs that IR with its shared memory laid out.
    addGpuLink(AmdTriple, ",amdgpu-lower-module-lds");
  }

  void addGpuLink(std::string_view Triple, const std::string &LastPassesAtO0) {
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

std::vector<std::string> partialLinkArguments(const Request &R) {
  if (R.hasInput(Input::Source) || R.hasInput(Input::Fortran))
    throw UsageError("-r would not keep the device code of a source; compile it with -c first, and "
                     "give -r the object");
  return R.words();
}

std::vector<std::string> clangArguments(const Request &R, const fs::path &LibraryDir) {
  if (R.LinksPartly)
    return partialLinkArguments(R);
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
