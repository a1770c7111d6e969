#include "utils/simulator/hsa/machine.h"

#include "utils/simulator/engine/random.h"
#include "utils/simulator/engine/vendor_settings.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <cstdlib>

namespace ferry::sim::hsa {
namespace {

#define MACHINE(Name) llvm::ELF::EF_AMDGPU_MACH_AMDGCN_##Name
constexpr Processor Processors[] = {
    {"gfx900", MACHINE(GFX900), "gfx9-generic", MACHINE(GFX9_GENERIC), false, true},
    {"gfx906", MACHINE(GFX906), "gfx9-generic", MACHINE(GFX9_GENERIC), true, true},
    {"gfx908", MACHINE(GFX908), "", 0, true, true},
    {"gfx90a", MACHINE(GFX90A), "", 0, true, true},
    {"gfx942", MACHINE(GFX942), "gfx9-4-generic", MACHINE(GFX9_4_GENERIC), true, true},
    {"gfx950", MACHINE(GFX950), "gfx9-4-generic", MACHINE(GFX9_4_GENERIC), true, true},
    {"gfx1010", MACHINE(GFX1010), "gfx10-1-generic", MACHINE(GFX10_1_GENERIC), false, true},
    {"gfx1030", MACHINE(GFX1030), "gfx10-3-generic", MACHINE(GFX10_3_GENERIC), false, false},
    {"gfx1031", MACHINE(GFX1031), "gfx10-3-generic", MACHINE(GFX10_3_GENERIC), false, false},
    {"gfx1100", MACHINE(GFX1100), "gfx11-generic", MACHINE(GFX11_GENERIC), false, false},
    {"gfx1101", MACHINE(GFX1101), "gfx11-generic", MACHINE(GFX11_GENERIC), false, false},
    {"gfx1102", MACHINE(GFX1102), "gfx11-generic", MACHINE(GFX11_GENERIC), false, false},
    {"gfx1200", MACHINE(GFX1200), "gfx12-generic", MACHINE(GFX12_GENERIC), false, false},
    {"gfx1201", MACHINE(GFX1201), "gfx12-generic", MACHINE(GFX12_GENERIC), false, false},
};
#undef MACHINE

constexpr uint64_t AgentHandles = uint64_t{0xa0} << 48, PoolHandles = uint64_t{0xa1} << 48;
constexpr uint64_t HostPoolBytes = uint64_t{64} << 30;

Agent parseGpu(const std::string &Name, uint32_t Slot) {
  std::vector<std::string> Parts = splitList(Name, ':');
  const auto *Chip = std::ranges::find(Processors, Parts.front(), &Processor::Name);
  if (Chip == std::end(Processors)) {
    std::string Remedy = "the simulated AMD GPUs are";
    for (const Processor &Known : Processors)
      Remedy += fmt::format(" {}", Known.Name);
    rejectSetting("FERRY_SIMULATE", Name, Remedy);
  }
  Agent Gpu;
  Gpu.Type = HSA_DEVICE_TYPE_GPU;
  Gpu.Chip = Chip;
  Gpu.Slot = Slot;
  Gpu.Sramecc = Chip->HasSramecc;
  Gpu.Xnack = Chip->HasXnack && llvm::StringRef(std::getenv("HSA_XNACK")) == "1";
  for (size_t I = 1; I < Parts.size(); ++I)
    if (Chip->HasXnack && (Parts[I] == "xnack+" || Parts[I] == "xnack-"))
      Gpu.Xnack = Parts[I].back() == '+';
    else if (Chip->HasSramecc && (Parts[I] == "sramecc+" || Parts[I] == "sramecc-"))
      Gpu.Sramecc = Parts[I].back() == '+';
    else
      rejectSetting("FERRY_SIMULATE", Name,
                    "give only features that the chip has, with a sign, such as gfx90a:xnack+");
  Gpu.ReachesPageableMemory = Gpu.Xnack;
  return Gpu;
}

/// As in ROCr, the list ends at the first item that does not name exactly one further GPU.
std::vector<Agent> selectVisible(std::vector<Agent> All) {
  const char *Filter = std::getenv("ROCR_VISIBLE_DEVICES");
  if (!Filter)
    return All;
  std::vector<Agent> Visible;
  for (const std::string &Item : splitList(Filter)) {
    auto IsNamed = [&](const Agent &Gpu) {
      return parseNumber(Item) == Gpu.Slot ||
             (Item.size() > 4 && llvm::StringRef(Gpu.uuid()).starts_with_insensitive(Item));
    };
    if (std::ranges::count_if(All, IsNamed) != 1 || std::ranges::any_of(Visible, IsNamed))
      break;
    Visible.push_back(*std::ranges::find_if(All, IsNamed));
  }
  return Visible;
}

} // namespace

Profile Profile::fromSettings() {
  return {.NoDevice = hasProfile("no-device"),
          .OldDriver = hasProfile("old-driver"),
          .Serial = hasProfile("serial"),
          .NoPeers = hasProfile("no-peers"),
          .SmallRing = hasProfile("small-ring"),
          .FewQueues = hasProfile("few-queues"),
          .NoEventHandler = hasProfile("no-event-handler"),
          .SvmLocks = hasProfile("svm-locks")};
}

std::string Agent::uuid() const {
  if (!isGpu())
    return isCpu() ? "CPU-XX" : "AIE-XX";
  return fmt::format("GPU-{:016x}", Random(Chip->ElfMachine, Slot).next());
}

std::string Agent::targetName(bool Generic) const {
  std::string Name(Generic ? Chip->GenericName : Chip->Name);
  if (Chip->HasSramecc && Name != "gfx9-generic")
    Name += Sramecc ? ":sramecc+" : ":sramecc-";
  if (Chip->HasXnack)
    Name += Xnack ? ":xnack+" : ":xnack-";
  return Name;
}

uint64_t Agent::memoryBytes() const { return isGpu() ? settings().MemoryBytes : HostPoolBytes; }

Agent &Machine::add(Agent New, std::initializer_list<Pool::Kind> Pools) {
  Agent &A = Storage.emplace_back(std::move(New));
  A.Node = Storage.size() - 1;
  A.Handle = {AgentHandles + A.Node * 256};
  Random Dice(settings().Seed, A.Node);
  std::vector<Pool::Kind> Shuffled;
  for (Pool::Kind Kind : Pools)
    Shuffled.insert(Shuffled.begin() + Dice.below(Shuffled.size() + 1), Kind);
  for (Pool::Kind Kind : Shuffled)
    A.Pools.push_back({A, Kind, {PoolHandles + A.Node * 256 + A.Pools.size() * 16}});
  return A;
}

Machine::Machine() {
  using enum Pool::Kind;
  std::vector<Agent> All;
  for (const std::string &Name : architecturesOf(Vendor::Amd))
    All.push_back(parseGpu(Name, All.size()));
  HasGpus = !All.empty();

  Cpus = {&add({}, {Fine, Kernarg, Coarse}), &add({}, {Fine, Kernarg, Coarse})};
  for (Agent &Visible : selectVisible(std::move(All))) {
    Agent &Gpu = add(std::move(Visible), {Coarse, Fine, Group});
    Gpu.Device = Gpus.size();
    Gpu.NearestCpu = Cpus[(Gpu.Slot + 1) % Cpus.size()];
    Gpus.push_back(&Gpu);
  }
  Agent &Other = add({}, {});
  Other.Type = HSA_DEVICE_TYPE_DSP;

  Agents = Gpus;
  Random Dice(settings().Seed, Storage.size());
  for (Agent *A : {Cpus[0], Cpus[1], &Other})
    Agents.insert(Agents.begin() + Dice.below(Agents.size() + 1), A);
}

} // namespace ferry::sim::hsa
