#include "utils/simulator/check/host/blocks.h"

#include "support/format.h"
#include "utils/simulator/common/tool.h"

namespace ferry::checker {
namespace {

constexpr size_t RememberedEnds = 1 << 16;

std::string at(const std::string &Place) { return Place.empty() ? "" : " at " + Place; }

} // namespace

std::string DeviceBlock::describe() const {
  std::string Life =
      format("{} bytes, {}{}", Bytes, isMapping() ? "mapped" : "allocated", at(MadeAt));
  if (EndedAt)
    Life += format(" and {}{}", isMapping() ? "unmapped" : "freed", at(*EndedAt));
  return format("{} ({})", isMapping() ? Name : format("an allocation on device {}", Device), Life);
}

void Blocks::add(DeviceBlock New) {
  std::scoped_lock Lock(Mutex);
  ByAddress.insert_or_assign(uint64_t{New.Address}, std::move(New));
}

std::optional<DeviceBlock> Blocks::end(uint64_t Address, std::string Place) {
  std::scoped_lock Lock(Mutex);
  auto Found = ByAddress.find(Address);
  if (Found == ByAddress.end() || Found->second.EndedAt)
    return std::nullopt;
  DeviceBlock Before = Found->second;
  Found->second.EndedAt = std::move(Place);
  Ended.push_back(Address);
  if (Ended.size() > RememberedEnds) {
    if (auto Oldest = ByAddress.find(Ended.front());
        Oldest != ByAddress.end() && Oldest->second.EndedAt)
      ByAddress.erase(Oldest);
    Ended.pop_front();
  }
  return Before;
}

void Blocks::noteCopyIn(uint64_t Address) {
  std::scoped_lock Lock(Mutex);
  if (DeviceBlock *Found = findNear(Address))
    Found->WasCopiedIn = true;
}

DeviceBlock *Blocks::findNear(uint64_t Address) {
  // The rest of a gap may be another allocation's, such as one that the runtime keeps to itself.
  constexpr uint64_t Reach = sim::CheckedGapBytes / 2;
  auto After = ByAddress.upper_bound(Address);
  if (After != ByAddress.begin())
    if (DeviceBlock &Before = std::prev(After)->second;
        Address - Before.Address < Before.Bytes + Reach)
      return &Before;
  return After != ByAddress.end() && After->first - Address <= Reach ? &After->second : nullptr;
}

std::optional<DeviceBlock> Blocks::near(uint64_t Address) {
  std::scoped_lock Lock(Mutex);
  const DeviceBlock *Found = findNear(Address);
  return Found ? std::optional(*Found) : std::nullopt;
}

std::optional<DeviceBlock> Blocks::mappingOfHost(uint64_t Address) {
  std::scoped_lock Lock(Mutex);
  for (const auto &[Start, Each] : ByAddress)
    if (Each.isMapping() && !Each.EndedAt && Address - Each.Host < Each.Bytes)
      return Each;
  return std::nullopt;
}

std::vector<DeviceBlock> Blocks::live() {
  std::scoped_lock Lock(Mutex);
  std::vector<DeviceBlock> All;
  for (const auto &[Start, Each] : ByAddress)
    if (!Each.EndedAt)
      All.push_back(Each);
  return All;
}

} // namespace ferry::checker
