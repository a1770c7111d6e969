#include "utils/wrappers/installation.h"

#include "utils/wrappers/subprocess.h"
#include "utils/wrappers/usage_error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace ferry::wrapper {
namespace {

/// Asks another process, so that no driver is loaded into the one that becomes clang.
nlohmann::json ferryInfo() {
  const std::string Ferry = installationDir() / "bin/ferry";
  auto Info = nlohmann::json::parse(outputOf({Ferry, "info", "--json"}).value_or(""), nullptr,
                                    /*allow_exceptions=*/false);
  if (!Info.is_discarded())
    return Info;
  throw UsageError(fmt::format("--offload-arch=native needs '{} info', which failed; name the "
                               "architecture instead, as in --offload-arch=sm_90",
                               Ferry));
}

} // namespace

std::filesystem::path installationDir() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::vector<std::string> nativeArchitectures() {
  const nlohmann::json Info = ferryInfo();
  std::vector<std::string> Found;
  for (const nlohmann::json &Plugin : Info.at("plugins")) {
    if (Plugin.at("name") == "host")
      continue;
    for (const nlohmann::json &Device : Plugin.at("devices")) {
      // Without its features, an AMD image runs however xnack and sramecc are set.
      const std::string Arch = Device.at("arch");
      Found.push_back(Arch.substr(0, Arch.find(':')));
    }
  }
  if (Found.empty())
    throw UsageError("--offload-arch=native found no GPU, and 'ferry info' says why; name an "
                     "architecture instead, as in --offload-arch=sm_90 or --offload-arch=host");
  return Found;
}

} // namespace ferry::wrapper
