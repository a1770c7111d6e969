#include "utils/simulator/hsa/machine.h"

#include "utils/simulator/engine/random.h"
#include "utils/simulator/engine/vendor_settings.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cstdlib>

namespace ferry::sim::hsa {
namespace {

constexpr uint64_t AgentHandles = uint64_t{0xa0} << 48, PoolHandles = uint64_t{0xa1} << 48;
constexpr uint64_t HostPoolBytes = uint64_t{64} << 30;

Agent parseGpu(const std::string &Name, uint32_t Slot) {
  std::vector<std::string> Parts = splitList(Name, ':');
  const auto *Chip = amd::findProcessor(Parts.front());
  if (!Chip || Chip->isGeneric()) {
    std::string Remedy = "the simulated AMD GPUs are";
    for (const amd::Processor &Known : amd::Processors)
      if (!Known.isGeneric())
        Remedy += fmt::format(" {}", Known.Name);
    rejectSetting("FERRY_SIMULATE", Name, Remedy);
  }
  Agent Gpu;
  Gpu.Type = HSA_DEVICE_TYPE_GPU;
  Gpu.Chip = Chip;
  Gpu.Slot = Slot;
  Gpu.Sramecc = Chip->has(amd::Sramecc);
  Gpu.Xnack = Chip->has(amd::Xnack) && llvm::StringRef(std::getenv("HSA_XNACK")) == "1";
  for (size_t I = 1; I < Parts.size(); ++I)
    if (Chip->has(amd::Xnack) && (Parts[I] == "xnack+" || Parts[I] == "xnack-"))
      Gpu.Xnack = Parts[I].back() == '+';
    else if (Chip->has(amd::Sramecc) && (Parts[I] == "sramecc+" || Parts[I] == "sramecc-"))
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
          .SvmLocks = hasProfile("svm-locks"),
          .Apu = hasProfile("apu")};
}

std::string Agent::uuid() const {
  if (!isGpu())
    return isCpu() ? "CPU-XX" : "AIE-XX";
  return fmt::format("GPU-{:016x}", Random(Chip->ElfMachine, Slot).next());
}

std::string Agent::targetName(bool Generic) const {
  std::string Name(Generic ? Chip->GenericName : Chip->Name);
  if (Chip->has(amd::Sramecc) && Name != "gfx9-generic")
    Name += Sramecc ? ":sramecc+" : ":sramecc-";
  if (Chip->has(amd::Xnack))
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
