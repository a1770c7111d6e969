#include "utils/simulator/check/device/allocator_blocks.h"

#include "utils/simulator/check/device/shadow.h"
#include "utils/simulator/check/device/team_check.h"
#include "utils/simulator/engine/dialect.h"
#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/services.h"

#include <fmt/format.h>

namespace ferry::sim::check {
namespace {

struct Exposure {
  std::shared_ptr<Allocation> Memory;
  uint64_t Real;
  Access Taker;
  bool IsFromHeap;
};
/// Those in global memory, under both of their addresses.
std::unordered_map<uint64_t, std::shared_ptr<Exposure>> Live;

} // namespace

std::optional<AllocatorRole> allocatorRole(std::string_view Function) {
  // The optimizer names its copies of a function after the original.
  Function = Function.substr(0, Function.find('.'));
  consume(Function, "__ferry_");
  if (Function == "malloc" || Function == "aligned_alloc")
    return AllocatorRole::TakesFromHeap;
  if (Function == "take_variable")
    return AllocatorRole::TakesForVariable;
  if (Function == "free" || Function == "free_variable")
    return AllocatorRole::Frees;
  if (Function == "realloc")
    return AllocatorRole::Inspects;
  return std::nullopt;
}

uint64_t exposeBlock(const Site &At, uint64_t Real, uint64_t Bytes) {
  Block &Team = *Running->Team;
  if (!Real || !Bytes)
    return Real;
  const std::byte *Where = locate(At, Real, Bytes, /*Writes=*/false);
  const Access Taker = accessBy(*Running, At);
  const bool IsFromHeap = At.Variant == static_cast<uint32_t>(AllocatorRole::TakesFromHeap);
  if (tagKindOf(Real) == TagKind::Shared) {
    mark(Where, Bytes, Contents::Unwritten);
    return Team.Views.open(Real, Bytes, Taker.Place);
  }
  std::shared_ptr<Allocation> Whole = Team.Run.memory().find(Real);
  if (!Whole || Whole->isOnHost() || Live.contains(Real))
    return Real;
  std::shared_ptr<Allocation> Own = Team.Run.memory().expose(*Whole, Real, Bytes);
  if (!Own)
    return Real;
  Own->Name =
      fmt::format("{} at {}", IsFromHeap ? "block that a kernel allocated" : "variable declared",
                  describePlace(Taker.Place));
  mark(Where, Bytes, Contents::Unwritten);
  Live[Real] = Live[Own->Base] = std::make_shared<Exposure>(Exposure{Own, Real, Taker, IsFromHeap});
  return Own->Base;
}

uint64_t realBlock(const Site &At, uint64_t Exposed) {
  Block &Team = *Running->Team;
  const bool Frees = At.Variant == static_cast<uint32_t>(AllocatorRole::Frees);
  if (tagKindOf(Exposed) == TagKind::Shared)
    return Frees ? Team.Views.close(Exposed) : Exposed;
  AddressSpace &Memory = Team.Run.memory();
  auto Found = Live.find(Exposed);
  if (Found == Live.end()) {
    if (Memory.wasFreed(Exposed))
      raiseFault(FaultKind::IllegalAddress, At,
                 fmt::format("second free: {:#x} {}", Exposed, Memory.explain(Exposed)));
    return Exposed;
  }
  const std::shared_ptr<Exposure> Ended = Found->second;
  if (Frees) {
    Live.erase(Ended->Real);
    Live.erase(Ended->Memory->Base);
    Ended->Memory->Name += " and freed at " + describePlace(accessBy(*Running, At).Place);
    Memory.release(*Ended->Memory);
    Team.Run.dropStaleTranslations();
  }
  return Ended->Real;
}

std::vector<Finding> findHeapLeaks() {
  struct Total {
    Access Taker;
    uint64_t Blocks, Bytes;
  };
  std::map<uint32_t, Total> ByPlace;
  for (const auto &[Address, Each] : Live)
    if (Each->IsFromHeap && Address == Each->Real) {
      Total &Sum = ByPlace.try_emplace(Each->Taker.Place, Total{Each->Taker, 0, 0}).first->second;
      ++Sum.Blocks;
      Sum.Bytes += Each->Memory->Size;
    }
  std::vector<Finding> Leaks;
  Leaks.reserve(ByPlace.size());
  for (const auto &[Place, Sum] : ByPlace)
    Leaks.push_back(
        {Check::Leak,
         Finding::Warning,
         fmt::format("leak: {} bytes in {} block{} from {}, which no kernel has freed", Sum.Bytes,
                     Sum.Blocks, Sum.Blocks == 1 ? "" : "s", describeAccessor(Sum.Taker)),
         kernelOf(Sum.Taker),
         {stackOf(Place)}});
  return Leaks;
}

} // namespace ferry::sim::check
