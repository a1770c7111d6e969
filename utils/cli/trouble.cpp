#include "utils/cli/trouble.h"

#include "plugins/gpu_role.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parse.h"

#include "utils/cli/places.h"
#include "utils/compiler/driver/vendor_files.h"

#include <cstdlib>
#include <filesystem>

namespace ferry::cli {
namespace {

namespace fs = std::filesystem;
using Findings = std::vector<std::string>;
using wrapper::isPresent;

/// As cuDriverGetVersion would give it, or zero.
uint32_t versionOf(const std::string &Toolkit) {
  constexpr std::string_view Mark = "#define CUDA_VERSION ";
  const std::string Header = readText(Toolkit + "/include/cuda.h");
  const size_t At = Header.find(Mark);
  return At == std::string::npos ? 0 : std::strtoul(&Header[At + Mark.size()], nullptr, 10);
}

void checkNvidia(uint32_t Driver, Findings &Found) {
  if (!isPresent(libraryFolder() + "/nvptx64-nvidia-cuda"))
    return;
  if (!Driver && isPresent(plugin::systemPath("/proc/driver/nvidia")))
    Found.emplace_back("NVIDIA's kernel module is loaded, but its driver gives no GPU; see the "
                       "reason under `cuda`");
  const std::optional<std::string> Toolkit = wrapper::findCudaToolkit({});
  if (!Toolkit)
    Found.emplace_back("there is no CUDA toolkit with ptxas, nvlink and libdevice, so ferry-cc "
                       "cannot build for NVIDIA GPUs; install one, or set FERRY_CUDA_ROOT");
  else if (const uint32_t Major = versionOf(*Toolkit) / 1000; Driver && Driver / 1000 < Major)
    Found.push_back(format(
        "the NVIDIA driver is for CUDA {}, and too old for the code that the CUDA {} toolkit in {} "
        "makes; update it, set FERRY_CUDA_ROOT to an older toolkit, or build with --jit",
        Driver / 1000, Major, *Toolkit));
}

void checkAmd(Findings &Found) {
  const std::string Device = plugin::systemPath("/dev/kfd");
  if (isPresent(Device) && access(Device.c_str(), R_OK | W_OK) != 0)
    Found.emplace_back("you have no permission on /dev/kfd, so AMD GPUs are hidden; join its group "
                       "(usually `render`), and log in again");
}

void checkSearchPath(Findings &Found) {
  std::error_code Missing;
  const fs::path Runtime = fs::canonical(ownRuntime(), Missing).filename();
  const char *Preloaded = std::getenv("LD_PRELOAD"), *Path = std::getenv("LD_LIBRARY_PATH");
  for (const std::string_view Group : split(Preloaded ? Preloaded : "", ':'))
    for (const fs::path File : split(Group, ' '))
      if (File.filename().native().starts_with("libomptarget") && !isOwnRuntime(File))
        Found.push_back(
            format("LD_PRELOAD has another libomptarget, {}; take it out", File.native()));
  for (const fs::path Folder : split(Path ? Path : "", ':')) {
    if (!Path || !isPresent(Folder / Runtime))
      continue;
    if (!isOwnRuntime(Folder / Runtime))
      Found.push_back(format("another libomptarget, in {}, is first on LD_LIBRARY_PATH, so "
                             "programs run on that; take it off, or start them with `ferry run`",
                             Folder.native()));
    break;
  }
}

} // namespace

Findings findTrouble(uint32_t CudaDriver) {
  Findings Found;
  checkNvidia(CudaDriver, Found);
  checkAmd(Found);
  checkSearchPath(Found);
  if (!isPresent(libraryFolder() + "/ferry/jit.so"))
    Found.emplace_back("this Ferry has no JIT, so programs need machine code for their GPU; build "
                       "it with FERRY_ENABLE_JIT");
  return Found;
}

} // namespace ferry::cli
