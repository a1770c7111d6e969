#include "utils/compiler/driver/flang_plan.h"

#include "utils/compiler/driver/command.h"
#include "utils/compiler/driver/vendor_files.h"

#include <algorithm>
#include <fmt/format.h>

namespace fs = std::filesystem;

namespace ferry::wrapper {
namespace {

bool has(const Job &Command, std::string_view Word) {
  return std::ranges::find(Command, Word) != Command.end();
}

bool hasPrefix(const Job &Command, std::string_view Prefix) {
  return std::ranges::any_of(Command, [&](auto &Word) { return Word.starts_with(Prefix); });
}

/// The driver gives each of the options that are asked for here a value.
std::string &valueOf(Job &Command, std::string_view Option) {
  return Command.at(std::ranges::find(Command, Option) - Command.begin() + 1);
}

void refuseUnsupported(const Request &R) {
  if (R.Offload.Host)
    throw UsageError("flang 22 cannot build for the host device, because it emits calls that only "
                     "a GPU has; drop 'host' from --offload-arch, and run the program with "
                     "OMP_TARGET_OFFLOAD=disabled to keep its regions on the CPU");
  if (R.hasInput(Input::Source))
    throw UsageError("this compiles only Fortran; compile C and C++ with ferry-cc -c or "
                     "ferry-c++ -c, and link the objects here");
  if (!R.AmdOptions.empty())
    throw UsageError(fmt::format("flang 22 has no {}; drop that option", R.AmdOptions.front()));
}

/// Moves the device libraries that the driver found to the plugin, which adds calls to them.
std::vector<std::string> takeMathLibraries(Job &Command) {
  std::vector<std::string> Libraries;
  for (auto Word = Command.begin(); Word != Command.end();) {
    if (*Word != "-mlink-builtin-bitcode") {
      ++Word;
      continue;
    }
    Libraries.push_back(Word[1]);
    Word = Command.erase(Word, Word + 2);
  }
  return Libraries;
}

void adaptDeviceJob(Job &Command, const Request &R, const fs::path &LibraryDir) {
  std::vector<std::string> Libraries = takeMathLibraries(Command);
  if (valueOf(Command, "-triple").starts_with("nvptx"))
    Libraries.push_back(requireCudaToolkit(R) + "/nvvm/libdevice/libdevice.10.bc");

  // Only a plugin that -load names is there in time for its own options.
  const std::string Plugin = LibraryDir / "ferry/clang-fixes.so";
  Job More = {"-load", Plugin, "-fpass-plugin=" + Plugin, "-mllvm", "-ferry-flang"};
  if (R.KeepsGeneralRuntime)
    More.insert(More.end(), {"-mllvm", "-ferry-general-runtime"});
  for (const std::string &Library : Libraries)
    More.insert(More.end(), {"-mllvm", "-ferry-math-library=" + Library});
  if (has(Command, "-emit-llvm-bc"))
    More.emplace_back("-flto=full");
  // By default a complex division is a call, for which flang has no convention on NVIDIA GPUs.
  if (!hasPrefix(Command, "-complex-range="))
    More.emplace_back("-complex-range=improved");
  Command.insert(Command.begin() + 2, More.begin(), More.end());
}

/// Has the job before each run of ptxas write IR where ptxas would write machine code.
void keepNvidiaCodeAsIr(std::vector<Job> &Jobs) {
  for (size_t I = 1; I < Jobs.size(); ++I) {
    if (fs::path(Jobs[I].front()).filename() != "ptxas")
      continue;
    Job &Compile = Jobs[I - 1];
    std::ranges::replace(Compile, std::string("-S"), std::string("-emit-llvm-bc"));
    valueOf(Compile, "-o") = valueOf(Jobs[I], "--output-file");
    Jobs.erase(Jobs.begin() + static_cast<ptrdiff_t>(I));
  }
}

void addGpus(Job &Arguments, const std::vector<std::string> &Architectures,
             const fs::path &DeviceRuntime) {
  if (Architectures.empty())
    return;
  if (!isPresent(DeviceRuntime))
    throw UsageError(fmt::format("building for {} needs '{}', which is missing; rebuild Ferry with "
                                 "that vendor's parts",
                                 Architectures.front(), DeviceRuntime.native()));
  Arguments.push_back(fmt::format("--offload-arch={}", fmt::join(Architectures, ",")));
}

} // namespace

bool compiles(const Request &R) { return R.hasInput(Input::Fortran) || R.hasInput(Input::Source); }

bool hasInputs(const Request &R) { return R.Links || compiles(R); }

std::vector<std::string> flangArguments(const Request &R, const fs::path &LibraryDir) {
  refuseUnsupported(R);
  const Job Users = R.words();
  if (R.LinksPartly)
    return partialLinkArguments(R);
  Job Arguments = {"-fopenmp"};
  if (R.OnlyPreprocesses) {
    Arguments.insert(Arguments.end(), Users.begin(), Users.end());
    return Arguments;
  }
  addGpus(Arguments, R.Offload.Nvidia, LibraryDir / "nvptx64-nvidia-cuda/libompdevice.a");
  addGpus(Arguments, R.Offload.Amd, LibraryDir / "amdgcn-amd-amdhsa/libompdevice.a");
  // Without any target, the driver's link would ignore its inputs' device code.
  if (R.Offload.empty())
    Arguments.emplace_back("-fopenmp-targets=" FERRY_HOST_TRIPLE);
  if (!R.Offload.Nvidia.empty())
    requireCudaToolkit(R);
  if (!R.Offload.Amd.empty() && compiles(R)) {
    const auto Folder = findRocmDeviceLibraries(R);
    Arguments.push_back(Folder ? "--rocm-device-lib-path=" + Folder->native() : "-nogpulib");
  }
  Arguments.insert(Arguments.end(), Users.begin(), Users.end());
  if (R.Links)
    std::ranges::move(linkArguments(R, LibraryDir), std::back_inserter(Arguments));
  return Arguments;
}

void adaptJobs(std::vector<Job> &Jobs, const Request &R, const fs::path &LibraryDir) {
  keepNvidiaCodeAsIr(Jobs);
  for (Job &Command : Jobs)
    if (has(Command, "-fopenmp-is-target-device"))
      adaptDeviceJob(Command, R, LibraryDir);
}

} // namespace ferry::wrapper
