#include "runtime/image/images.h"
#include "runtime/image/program_images.h"
#include "runtime/record/folder.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/parse.h"
#include "utils/cli/commands.h"
#include "utils/cli/places.h"
#include "utils/cli/program_runtime.h"
#include "utils/cli/tool_settings.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <unistd.h>

namespace ferry::cli {
namespace {

namespace fs = std::filesystem;

/// What `ferry run` knows of a simulated driver. Which GPUs exist is for the driver to say.
struct SimulatedDriver {
  std::string_view ArchPrefix;
  plugin::Vendor Maker;
  const char *Library, *BuiltWith;
};
constexpr std::array<SimulatedDriver, 2> Drivers{{
    {"sm_", plugin::Vendor::Nvidia, "libcuda.so.1", "a CUDA toolkit"},
    {"gfx", plugin::Vendor::Amd, "libhsa-runtime64.so.1", "the HSA headers"},
}};

struct SimulatedGpu {
  std::string Arch;
  const SimulatedDriver *Driver;
};

Expected<std::vector<SimulatedGpu>> parseGpuList(const std::string &List) {
  std::vector<SimulatedGpu> Gpus;
  for (std::string_view Part : split(List, ',')) {
    std::string Arch = lowercase(trim(Part));
    const auto *Driver =
        std::ranges::find(Drivers, Arch.substr(0, 3), &SimulatedDriver::ArchPrefix);
    bool IsWellFormed =
        Driver != Drivers.end() && (Driver->Maker == plugin::Vendor::Nvidia
                                        ? static_cast<bool>(parseCount(Arch.substr(3), 10, 999))
                                        : Arch.find_first_of("123456789") == 3);
    if (!IsWellFormed)
      return failure("--simulate: '{}' is not a GPU that Ferry simulates; give architectures, "
                     "such as sm_90 or sm_80,gfx90a",
                     trim(Part));
    Gpus.push_back({Arch, Driver});
  }
  return Gpus;
}

Error putFirstOnLibraryPath(const fs::path &Folder) {
  if (Folder.native().find_first_of(":;") != std::string::npos)
    return failure("LD_LIBRARY_PATH cannot name {}; move Ferry to a path without ':' or ';'",
                   Folder.native());
  const char *Before = std::getenv("LD_LIBRARY_PATH");
  // An empty entry would mean the working directory.
  std::string Path = Before && *Before ? format("{}:{}", Folder.native(), Before) : Folder.native();
  setenv("LD_LIBRARY_PATH", Path.c_str(), 1);
  return {};
}

/// The runtime loads no driver for a program without code for it, so it could not say this itself.
void warnIfNoGpuCode(const std::string &Program, const std::vector<SimulatedGpu> &Gpus) {
  Expected<MappedFile> File = MappedFile::open(locate(Program));
  if (!File)
    return;
  std::vector<plugin::Image> Images = imagesInProgram(File->bytes());
  for (const SimulatedDriver &Driver : Drivers) {
    auto First = std::ranges::find(Gpus, &Driver, &SimulatedGpu::Driver);
    if (First == Gpus.end() || Images.empty() ||
        std::ranges::find(Images, Driver.Maker, &plugin::Image::Target) != Images.end())
      continue;
    plugin::DeviceInfo Gpu;
    Gpu.Name = "the simulated GPU";
    Gpu.Arch = First->Arch;
    warn(format("{} will go unused: {}", Gpus.size() == 1 ? "the simulator" : First->Arch,
                explainMismatch(Gpu, Images, /*JitIsOn=*/true)));
  }
}

Error setUpSimulator(const std::string &List, const fs::path &Libraries,
                     const std::string &Program) {
  Expected<std::vector<SimulatedGpu>> Gpus = parseGpuList(List);
  if (!Gpus)
    return Gpus.takeError();
  fs::path Folder = Libraries / "ferry" / "simulator";
  std::string Tidy;
  for (const auto &[Arch, Driver] : *Gpus) {
    if (access((Folder / Driver->Library).c_str(), R_OK) != 0)
      return failure("there is no simulator for {} in {}; build Ferry with {}", Arch,
                     Folder.native(), Driver->BuiltWith);
    Tidy += (Tidy.empty() ? "" : ",") + Arch;
  }
  setenv("FERRY_SIMULATE", Tidy.c_str(), 1);
  warnIfNoGpuCode(Program, *Gpus);
  return putFirstOnLibraryPath(Folder);
}

} // namespace

Error run(const RunOptions &Options) {
  if (Options.Command.empty())
    return failure("no program to run; use `ferry run [OPTIONS] -- PROGRAM [ARGUMENTS]`");
  fs::path Libraries = libraryFolder();
  if (access(ownRuntime().c_str(), R_OK) != 0)
    return failure("Ferry's runtime is not in {}; keep bin and lib side by side",
                   Libraries.native());
  FERRY_TRY(putFirstOnLibraryPath(Libraries));

  if (Options.Seed) {
    if (!Options.Simulate)
      return failure("--seed chooses the simulator's schedule; add --simulate LIST");
    Expected<uint64_t> Seed = parseCount(*Options.Seed, 0, UINT64_MAX);
    if (!Seed)
      return Seed.takeError().context(format("--seed '{}'", *Options.Seed));
    setenv("FERRY_SEED", std::to_string(*Seed).c_str(), 1);
  }
  if (Options.Simulate)
    FERRY_TRY(setUpSimulator(*Options.Simulate, Libraries, Options.Command.front()));
  FERRY_TRY(checkRuntimeOf(Options.Command.front()));
  FERRY_TRY(setUpTools(Options, Libraries));

  std::vector<char *> Words;
  Words.reserve(Options.Command.size() + 1);
  for (const std::string &Word : Options.Command)
    Words.push_back(const_cast<char *>(Word.c_str()));
  Words.push_back(nullptr);
  execvp(Words.front(), Words.data());
  bool IsHere = errno == ENOENT && Options.Command.front().find('/') == std::string::npos &&
                access(Words.front(), X_OK) == 0;
  return failure("cannot run '{}': {}{}", Words.front(), std::strerror(IsHere ? ENOENT : errno),
                 IsHere ? format("; write ./{} for a program in this folder", Words.front()) : "");
}

Error replay(const std::string &Folder, RunOptions Options) {
  Expected<record::RecordedLaunch> Record = record::RecordedLaunch::open(Folder);
  if (!Record)
    return Record.takeError();
  if (const std::string &Arch = Record->Manifest.Arch;
      Options.Checks && !Options.Simulate && Arch != "host")
    Options.Simulate = Arch;
  unsetenv("FERRY_RECORD");
  Options.Command = {libraryFolder() + "/ferry/replay", Folder};
  return run(Options);
}

} // namespace ferry::cli
