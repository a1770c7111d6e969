#include "utils/cli/kernel_files.h"

#include "plugins/gpu_role.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parse.h"

#include <algorithm>
#include <cstdlib>
#include <sys/stat.h>

namespace ferry::cli {
namespace {

using plugin::systemPath;

constexpr const char *AmdNodes = "/sys/class/kfd/kfd/topology/nodes";
constexpr const char *NvidiaGpus = "/proc/driver/nvidia/gpus";

/// A batch system keeps a job from other GPUs this way.
bool canOpen(std::string_view Device) {
  return access(systemPath(Device).c_str(), R_OK | W_OK) == 0;
}

struct AmdNode {
  std::string Properties;

  /// Zero if it is not listed.
  uint64_t operator[](std::string_view Name) const {
    for (std::string_view Line : split(Properties, '\n'))
      if (Line.starts_with(Name) && Line.substr(Name.size()).starts_with(' '))
        if (Expected<uint64_t> Value = parseCount(Line.substr(Name.size()), 0, UINT64_MAX))
          return *Value;
    return 0;
  }
  std::string address() const {
    return plugin::pciAddress((*this)["domain"], (*this)["location_id"]);
  }
  bool isUsable() const {
    return canOpen(format("/dev/dri/renderD{}", (*this)["drm_render_minor"]));
  }
};

/// Nodes are numbered without gaps, and those without vector units are CPUs.
std::vector<AmdNode> amdNodes() {
  std::vector<AmdNode> Gpus;
  for (size_t Number = 0, Count = namesIn(systemPath(AmdNodes)).size(); Number < Count; ++Number)
    if (AmdNode Node{readText(systemPath(format("{}/{}/properties", AmdNodes, Number)))};
        Node["simd_count"])
      Gpus.push_back(std::move(Node));
  return Gpus;
}

/// The list has numbers and ids, and ends at the first item that names no further GPU.
std::vector<AmdNode> visibleOf(const std::vector<AmdNode> &All, std::string_view List) {
  std::vector<AmdNode> Visible;
  std::vector<bool> Taken(All.size());
  for (std::string_view Part : split(List, ',')) {
    const std::string Item = lowercase(trim(Part));
    auto IsNamed = [&](size_t Number) {
      const uint64_t Id = All[Number]["unique_id"];
      return Item == std::to_string(Number) ||
             (Id && Item.size() > 4 && format("gpu-{:016x}", Id).starts_with(Item));
    };
    size_t Number = 0;
    while (Number < All.size() && (Taken[Number] || !IsNamed(Number)))
      ++Number;
    if (Number == All.size())
      break;
    Taken[Number] = true;
    Visible.push_back(All[Number]);
  }
  return Visible;
}

Survey none(std::string Reason) { return {{}, {"amdgpu: " + std::move(Reason)}}; }

std::string variables(std::initializer_list<const char *> Names) {
  std::string Text;
  for (const char *Name : Names)
    if (const char *Value = std::getenv(Name))
      Text += format("{}={}\n", Name, Value);
  return Text;
}

std::string amdFingerprint() {
  std::string Text = variables({"ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"}) +
                     readText(systemPath("/sys/module/amdgpu/version"));
  for (const AmdNode &Node : amdNodes())
    Text += format("{}{} {}\n", Node.Properties, Node.isUsable(),
                   plugin::drivesDisplay(Node.address()));
  return Text;
}

std::string nvidiaFingerprint() {
  std::string Text = variables({"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"}) +
                     readText(systemPath("/proc/driver/nvidia/version"));
  const std::vector<std::string> Addresses = namesIn(systemPath(NvidiaGpus));
  for (const std::string &Address : Addresses)
    Text += format("{}{}\n", readText(systemPath(format("{}/{}/information", NvidiaGpus, Address))),
                   plugin::drivesDisplay(Address));
  // Where the files name no hardware, it can still change only across a boot.
  if (Addresses.empty())
    Text += readText(systemPath("/proc/sys/kernel/random/boot_id"));
  for (const std::string &Name : namesIn(systemPath("/dev")))
    if (Name.starts_with("nvidia") && Name.find('-') == std::string::npos)
      Text += format("{} {}\n", Name, canOpen("/dev/" + Name));
  return Text;
}

} // namespace

std::optional<Survey> amdGpusFromFiles() {
  std::vector<AmdNode> Nodes = amdNodes();
  if (Nodes.empty())
    return none("the kernel lists no AMD GPU");
  if (std::erase_if(Nodes, [](const AmdNode &Node) { return !Node.isUsable(); }) && Nodes.empty())
    return none("this user may open no GPU in /dev/dri; join its group, usually 'render'");
  if (const char *List = std::getenv("ROCR_VISIBLE_DEVICES"))
    if (Nodes = visibleOf(Nodes, List); Nodes.empty())
      return none("ROCR_VISIBLE_DEVICES hides every GPU");

  Survey Found;
  for (const AmdNode &Node : Nodes) {
    // In decimal, two digits each for the minor version and the stepping. Old kernels lack it.
    const uint64_t Version = Node["gfx_target_version"];
    if (!Version || std::getenv("HSA_OVERRIDE_GFX_VERSION"))
      return std::nullopt;
    const std::string Arch =
        format("gfx{}{:x}{:x}", Version / 10000, Version / 100 % 100, Version % 100);
    Found.Gpus.push_back({Arch, "AMD GPU at " + Node.address(),
                          plugin::roleOfAmdGpu(Arch, Node.address()), "the kernel's files"});
  }
  return Found;
}

bool mayHaveNvidiaGpu() {
  // The devices are for a container without /proc/driver, for Jetson and for WSL.
  return !namesIn(systemPath(NvidiaGpus)).empty() ||
         std::ranges::any_of(
             std::array{"/dev/nvidiactl", "/dev/nvmap", "/dev/dxg"},
             [](const char *Path) { return access(systemPath(Path).c_str(), F_OK) == 0; });
}

std::string fingerprintOf(plugin::Vendor Maker) {
  // These choose the driver's library.
  struct stat Libraries{};
  stat(systemPath("/etc/ld.so.cache").c_str(), &Libraries);
  return format("{}{}\n{}", variables({"LD_LIBRARY_PATH", "FERRY_SIMULATE", "FERRY_SIM_PROFILE"}),
                Libraries.st_mtime,
                Maker == plugin::Vendor::Amd ? amdFingerprint() : nvidiaFingerprint());
}

} // namespace ferry::cli
