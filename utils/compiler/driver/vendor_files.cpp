#include "utils/compiler/driver/vendor_files.h"

#include <algorithm>
#include <cstdlib>
#include <fmt/format.h>

namespace fs = std::filesystem;

namespace ferry::wrapper {
namespace {

using MaybePath = std::optional<std::string>;

MaybePath setting(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value && *Value ? MaybePath(Value) : std::nullopt;
}

MaybePath firstMissing(const fs::path &Folder, const std::vector<std::string> &Files) {
  for (const std::string &File : Files)
    if (!isPresent(Folder / File))
      return File;
  return std::nullopt;
}

MaybePath missingFromToolkit(const fs::path &Root) {
  return firstMissing(
      Root, {"bin/ptxas", "bin/nvlink", "include/cuda.h", "nvvm/libdevice/libdevice.10.bc"});
}

MaybePath chosenToolkit(const Request &R) {
  return R.CudaPath ? R.CudaPath : setting("FERRY_CUDA_ROOT");
}

/// ROCm and conda-forge lay their files out differently. \p Root may also be the folder itself.
fs::path bitcodeFolder(const fs::path &Root) {
  for (const char *Folder : {"amdgcn/bitcode", "lib/amdgcn/bitcode"})
    if (isPresent(Root / Folder))
      return Root / Folder;
  return Root;
}

MaybePath missingFromRocm(const Request &R, const fs::path &Root) {
  const bool IsVersion5 = std::ranges::count(R.words(), "-mcode-object-version=5") != 0;
  std::vector<std::string> Files = {"ocml.bc", "ockl.bc", "opencl.bc",
                                    fmt::format("oclc_abi_version_{}00.bc", IsVersion5 ? 5 : 6)};
  constexpr size_t Prefix = std::string_view("gfx").size();
  for (const std::string &Id : R.Offload.Amd)
    Files.push_back(
        fmt::format("oclc_isa_version_{}.bc", Id.substr(0, Id.find(':')).substr(Prefix)));
  return firstMissing(bitcodeFolder(Root), Files);
}

} // namespace

bool isPresent(const fs::path &File) {
  std::error_code Ignored;
  return fs::exists(File, Ignored);
}

MaybePath findCudaToolkit(const Request &R) {
  if (const auto Chosen = chosenToolkit(R))
    return missingFromToolkit(*Chosen) ? std::nullopt : Chosen;
  for (const auto &Root : {MaybePath(FERRY_CUDA_DIR), setting("CUDA_HOME"), setting("CUDA_PATH"),
                           MaybePath("/usr/local/cuda")})
    if (Root && !Root->empty() && !missingFromToolkit(*Root))
      return Root;
  return std::nullopt;
}

std::string requireCudaToolkit(const Request &R) {
  if (const auto Toolkit = findCudaToolkit(R))
    return *Toolkit;
  const std::string &Arch = R.Offload.Nvidia.front();
  if (const auto Chosen = chosenToolkit(R))
    throw UsageError(fmt::format("building for {} needs a CUDA toolkit, and '{}' has no {}; "
                                 "point {} at a toolkit, or use --offload-arch=host",
                                 Arch, *Chosen, missingFromToolkit(*Chosen).value_or(""),
                                 R.CudaPath ? "--cuda-path" : "FERRY_CUDA_ROOT"));
  throw UsageError(fmt::format("building for {} needs a CUDA toolkit, and none was found; name "
                               "one with --cuda-path=DIR, or use --offload-arch=host",
                               Arch));
}

std::optional<fs::path> findRocmDeviceLibraries(const Request &R) {
  if (const auto Chosen = R.RocmPath ? R.RocmPath : setting("FERRY_ROCM_ROOT")) {
    if (const auto Missing = missingFromRocm(R, *Chosen))
      throw UsageError(fmt::format("'{}' has no {} among ROCm's device libraries; point {} at a "
                                   "ROCm that supports {}, or do without: only math needs it",
                                   *Chosen, *Missing,
                                   R.RocmPath ? "--rocm-path" : "FERRY_ROCM_ROOT",
                                   fmt::join(R.Offload.Amd, " and ")));
    return bitcodeFolder(*Chosen);
  }
  for (const auto &Root : {MaybePath(FERRY_ROCM_DIR), setting("ROCM_PATH"), MaybePath("/opt/rocm")})
    if (Root && !Root->empty() && !missingFromRocm(R, *Root))
      return bitcodeFolder(*Root);
  return std::nullopt;
}

} // namespace ferry::wrapper
