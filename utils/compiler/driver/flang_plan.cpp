#include "utils/compiler/driver/flang_plan.h"

#include "utils/compiler/driver/command.h"
#include "utils/compiler/driver/vendor_files.h"

#include <algorithm>
#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>

namespace fs = std::filesystem;
using namespace clang::options;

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
  if (R.hasInput(Input::Source))
    throw UsageError("this compiles only Fortran; compile C and C++ with ferry-cc -c or "
                     "ferry-c++ -c, and link the objects here");
  if (!R.AmdOptions.empty())
    throw UsageError(fmt::format("flang 22 has no {}; drop that option", R.AmdOptions.front()));
}

/// Removes each mention of \p Option, and gives their values.
std::vector<std::string> takeValues(Job &Command, std::string_view Option) {
  std::vector<std::string> Values;
  for (auto Word = Command.begin();
       (Word = std::find(Word, Command.end(), Option)) != Command.end();) {
    Values.push_back(Word[1]);
    Word = Command.erase(Word, Word + 2);
  }
  return Values;
}

void adaptDeviceJob(Job &Command, const Request &R) {
  // The plugin links these, since it adds calls to them.
  std::vector<std::string> Libraries = takeValues(Command, "-mlink-builtin-bitcode");
  if (valueOf(Command, "-triple").starts_with("nvptx")) {
    Libraries.push_back(requireCudaToolkit(R) + "/nvvm/libdevice/libdevice.10.bc");
    // ptxas optimizes only code that has no more than lines.
    if (hasPrefix(Command, "-O") && !has(Command, "-O0"))
      std::ranges::replace(Command, std::string("-debug-info-kind=standalone"),
                           std::string("-debug-info-kind=line-tables-only"));
  }

  std::erase_if(Command, [](const std::string &Word) {
    return Word.starts_with("-fprofile-") || Word == "-finstrument-functions" ||
           Word == "-ffat-lto-objects";
  });
  for (const char *Option : {"-split-dwarf-file", "-split-dwarf-output"})
    takeValues(Command, Option);

  Job More;
  if (R.KeepsGeneralRuntime)
    More.insert(More.end(), {"-mllvm", "-ferry-general-runtime"});
  for (const std::string &Library : Libraries)
    More.insert(More.end(), {"-mllvm", "-ferry-math-library=" + Library});
  // The link's errors name the user's lines. Asking for remarks keeps those, and emits none.
  if (!hasPrefix(Command, "-debug-info-kind="))
    More.emplace_back("-Rpass=^$");
  if (has(Command, "-emit-llvm-bc"))
    More.emplace_back("-flto=full");
  // By default a complex division is a call, for which flang 22 has no convention on NVIDIA GPUs.
  if (!hasPrefix(Command, "-complex-range="))
    More.emplace_back("-complex-range=improved");
  Command.insert(Command.begin() + 2, More.begin(), More.end());
}

/// Has a compilation of Fortran source run through the flang plugin.
void addPlugin(Job &Command, const fs::path &LibraryDir) {
  const fs::path Plugin = LibraryDir / "ferry/fortran.so";
  if (!isPresent(Plugin))
    throw UsageError(
        fmt::format("Fortran needs '{0}', which is missing; install libflang-{1}-dev and "
                    "libmlir-{1}-dev, and rebuild Ferry",
                    Plugin.native(), LLVM_VERSION_MAJOR));
  for (const std::string Action :
       {"-S", "-emit-fir", "-emit-hlfir", "-emit-llvm", "-emit-llvm-bc", "-emit-obj"})
    if (has(Command, Action)) {
      Command.insert(Command.begin() + 2,
                     {"-load", Plugin, "-plugin", "ferry" + Action,
                      "-fpass-plugin=" + (LibraryDir / "ferry/clang-fixes.so").native(), "-mllvm",
                      "-ferry-flang"});
      return;
    }
}

/// Flang's driver refuses these. They only harden or measure the host's code.
bool isUnknownToFlang(const Option &Given) {
  return (isHostOnly(Given) || Given.is(OPT_fstack_clash_protection, OPT_fcf_protection)) &&
         !Given.Kind.hasVisibilityFlag(FlangOption);
}

Job usersArguments(const Request &R) {
  Job Words;
  if (!R.has(OPT_fopenmp_version_EQ))
    Words.emplace_back("-fopenmp-version=52");
  for (const Option &Each : R.Options) {
    if (isUnknownToFlang(Each))
      fmt::print(stderr,
                 "ferry-flang: warning: flang 22 has no '{}', so Fortran code goes without\n",
                 Each.Words.front());
    else if (!Each.is(OPT_fveclib))
      Words.insert(Words.end(), Each.Words.begin(), Each.Words.end());
  }
  return Words;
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

bool hasGpus(const Request &R) { return !R.Offload.Nvidia.empty() || !R.Offload.Amd.empty(); }

/// The driver cannot plan for the host device and for GPUs at once. So the job for that is made
/// from the host's, before each job that packs the devices' code.
void addHostDevice(std::vector<Job> &Jobs) {
  Job Host;
  for (auto Next = Jobs.begin(); Next != Jobs.end(); ++Next) {
    if (hasPrefix(*Next, "--offload-targets=") && has(*Next, "-emit-llvm-bc"))
      Host = *Next;
    if (Host.empty() || !hasPrefix(*Next, "--image="))
      continue;
    Job Device = std::exchange(Host, {});
    const std::string HostCode = valueOf(Device, "-o"), Object = valueOf(*Next, "-o") + ".host.o";
    valueOf(Device, "-o") = Object;
    std::ranges::replace(Device, std::string("-emit-llvm-bc"), std::string("-emit-obj"));
    std::erase_if(Device, [](const std::string &Word) {
      return Word == "-pic-is-pie" || Word.starts_with("--offload-targets=") ||
             Word.starts_with("-flto");
    });
    Device.insert(Device.begin() + 2,
                  {"-fopenmp-is-target-device", "-fopenmp-host-ir-file-path", HostCode});
    Next->push_back(
        fmt::format("--image=file={},triple={},arch=generic,kind=openmp", Object, HostTriple));
    Next = Jobs.insert(Next, Device) + 1;
  }
}

void addGpus(Job &Arguments, std::string_view Triple, const std::vector<std::string> &Architectures,
             const fs::path &LibraryDir) {
  const fs::path DeviceRuntime = LibraryDir / Triple / "libompdevice.a";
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
  const Job Users = usersArguments(R);
  if (R.LinksPartly)
    return partialLinkArguments(R);
  Job Arguments = {"-fopenmp"};
  if (R.OnlyPreprocesses) {
    Arguments.insert(Arguments.end(), Users.begin(), Users.end());
    return Arguments;
  }
  // Without any target, the driver's link would ignore its inputs' device code.
  if (!hasGpus(R))
    Arguments.push_back(fmt::format("-fopenmp-targets={}", HostTriple));
  for (const std::string_view Triple : {NvidiaTriple, AmdTriple})
    if (!R.Offload.of(Triple).empty())
      addGpus(Arguments, Triple, R.Offload.of(Triple), LibraryDir);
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
  if (R.Offload.Host && hasGpus(R))
    addHostDevice(Jobs);
  for (Job &Command : Jobs) {
    std::erase_if(Command, [](std::string_view Word) {
      return Word.starts_with("--device-compiler=") && Word.find("=-gsplit-dwarf") != Word.npos;
    });
    if (has(Command, "-fopenmp-is-target-device"))
      adaptDeviceJob(Command, R);
    else if (has(Command, "-fc1"))
      // The driver would refuse it for a GPU.
      for (const Option &Each : R.Options)
        if (Each.is(OPT_fveclib))
          Command.insert(Command.begin() + 2, Each.Words.front());
    if (has(Command, "-fc1") && has(Command, "-x") && valueOf(Command, "-x") != "ir")
      addPlugin(Command, LibraryDir);
  }
}

} // namespace ferry::wrapper
