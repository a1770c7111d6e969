#include "utils/compiler/driver/installation.h"

#include "support/child_process.h"
#include "utils/compiler/driver/usage_error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace ferry::wrapper {

std::filesystem::path installationDir() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

// Asks another process, so that no driver is loaded into the one that becomes clang.
NativeGpu nativeGpu() {
  const std::string Ferry = installationDir() / "bin/ferry";
  Expected<Blob> Said = outputOf({Ferry, "arch", "--json"});
  const auto Found = nlohmann::json::parse(Said ? textOf(*Said) : "", nullptr,
                                           /*allow_exceptions=*/false);
  if (Found.is_discarded())
    throw UsageError(fmt::format("'{} arch', which finds the machine's GPU, failed; name the "
                                 "architecture instead, as in --offload-arch=sm_90",
                                 Ferry));
  if (Found.at("gpus").empty())
    return {"", fmt::format("{}",
                            fmt::join(Found.at("reasons").get<std::vector<std::string>>(), "; "))};
  const auto Best = Found.at("gpus").front().get<std::map<std::string, std::string>>();
  return {Best.at("arch"), fmt::format("{}; role: {}; from {}", Best.at("name"), Best.at("role"),
                                       Best.at("source"))};
}

} // namespace ferry::wrapper
