#include "utils/simulator/engine/memory.h"

#include "support/files.h"
#include "utils/simulator/common/tool.h"
#include "utils/simulator/engine/monitor.h"
#include "utils/simulator/engine/report.h"
#include "utils/simulator/engine/settings.h"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace ferry::sim {
namespace {

constexpr uint64_t UsualGapBytes = 64 << 10;
constexpr size_t RememberedFrees = 256;
constexpr int Reserved = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

uint64_t roundUp(uint64_t Value, uint64_t Step) { return (Value + Step - 1) / Step * Step; }

std::string askTool(uint64_t Address) { return tool() ? tool()->describe(Address) : ""; }

std::shared_ptr<std::byte> privateContents(uint64_t Size) {
  // Atomics on the contents need the alignment that they have at the device address.
  void *Data = std::aligned_alloc(16, roundUp(Size, 16));
  if (!Data)
    return nullptr;
  return {static_cast<std::byte *>(Data), [](std::byte *Bytes) { std::free(Bytes); }};
}

/// Opens pages of the reservation to the host. With \p SecondView, the result is another mapping of
/// them, which stays usable while the first is protected.
std::shared_ptr<std::byte> hostContents(uint64_t Base, uint64_t Size, bool SecondView) {
  Size = roundUp(Size, getpagesize());
  void *Pages = reinterpret_cast<void *>(Base);
  auto Close = [=] { return mmap(Pages, Size, PROT_NONE, Reserved | MAP_FIXED, -1, 0); };
  constexpr int Open = PROT_READ | PROT_WRITE;
  void *View = MAP_FAILED;
  if (!SecondView)
    View = mmap(Pages, Size, Open, MAP_FIXED | MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);
  else if (const Descriptor File(memfd_create("ferry-managed", MFD_CLOEXEC));
           ftruncate(File.get(), Size) == 0 &&
           mmap(Pages, Size, Open, MAP_FIXED | MAP_SHARED, File.get(), 0) != MAP_FAILED)
    View = mmap(nullptr, Size, Open, MAP_SHARED, File.get(), 0);
  if (View == MAP_FAILED) {
    Close();
    return nullptr;
  }
  return {static_cast<std::byte *>(View), [=](std::byte *Bytes) {
            if (SecondView)
              munmap(Bytes, Size);
            Close();
          }};
}

} // namespace

void UseHistory::add(const Use &New) {
  for (std::deque<Use> &Uses : Streams)
    while (!Uses.empty() && Uses.front().When.observed())
      Uses.pop_front();
  std::erase_if(Streams, [](const std::deque<Use> &Uses) { return Uses.empty(); });

  for (std::deque<Use> &Uses : Streams) {
    if (Uses.front().When.Line != New.When.Line)
      continue;
    // A kernel's use is noted when it runs, which is after later copies have been noted.
    auto After = std::partition_point(
        Uses.begin(), Uses.end(), [&](const Use &U) { return U.When.Number <= New.When.Number; });
    bool Repeats = New.How == Kind::Kernel && After != Uses.begin() &&
                   std::prev(After)->When.Number == New.When.Number;
    if (!Repeats)
      Uses.insert(After, New);
    return;
  }
  Streams.push_back({New});
}

const UseHistory::Use *UseHistory::findConflict(const Use &New, const Clock &Before) const {
  for (const std::deque<Use> &Uses : Streams) {
    uint64_t Ordered = Before.reach(*Uses.front().When.Line);
    for (auto U = Uses.rbegin(); U != Uses.rend() && U->When.Number > Ordered; ++U)
      if (U->How != Kind::Kernel && (U->How == Kind::Write || New.How == Kind::Write) &&
          U->Bytes.overlaps(New.Bytes))
        return &*U;
  }
  return nullptr;
}

const UseHistory::Use *UseHistory::findUnordered(const Clock &Before) const {
  for (const std::deque<Use> &Uses : Streams)
    if (!Before.covers(Uses.back().When))
      return &Uses.back();
  return nullptr;
}

bool Allocation::admits(const Domain &Visitor) const {
  if (Guests)
    return std::ranges::count(*Guests, &Visitor);
  return Portable || Owner == &Visitor ||
         (Kind == MemoryKind::Device && std::ranges::count(Visitor.Peers, Owner));
}

void Allocation::voidSeals(const ByteRange &Written) {
  for (Seal &S : Seals)
    if (S.Bytes.overlaps(Written))
      S.Binding = false;
}

std::string Allocation::describe() const {
  auto Noun = [&]() -> std::string {
    switch (Kind) {
    case MemoryKind::Device:
      return "device allocation";
    case MemoryKind::Variable:
      return fmt::format("variable '{}'", Name);
    case MemoryKind::Heap:
      return "heap block";
    case MemoryKind::Part:
      return Name;
    case MemoryKind::Pinned:
      return "pinned allocation";
    case MemoryKind::Managed:
      return "managed allocation";
    case MemoryKind::Registered:
    case MemoryKind::Alias:
      break;
    }
    return "registered range";
  };
  return fmt::format("the {}-byte {}{}", Size, Noun(),
                     Kind == MemoryKind::Part ? "" : fmt::format(" at {:#x}", Base));
}

AddressSpace::AddressSpace() : GapBytes(settings().Checks ? CheckedGapBytes : UsualGapBytes) {
  // Sanitizers and `ulimit -v` leave less room, so settle for what there is.
  for (uint64_t Quarter = uint64_t{1} << 38; Quarter >= uint64_t{1} << 26; Quarter /= 2) {
    void *Start = mmap(nullptr, 4 * Quarter, PROT_NONE, Reserved, -1, 0);
    if (Start == MAP_FAILED)
      continue;
    auto Base = reinterpret_cast<uint64_t>(Start);
    auto Part = [&](uint64_t First, uint64_t Last) {
      return Arena{Base + First * Quarter, Base + First * Quarter, Base + Last * Quarter};
    };
    DeviceArena = Part(0, 2);
    HostArena = Part(2, 3);
    ManagedArena = Part(3, 4);
    return;
  }
  reportFatal("cannot reserve addresses for device memory; raise `ulimit -v`");
}

uint64_t AddressSpace::takeAddresses(Arena &From, uint64_t Size, uint64_t Alignment) {
  if (Size > From.End - From.Begin)
    return 0;
  for (bool Wrapped = false;;) {
    uint64_t Base = roundUp(From.Next + GapBytes, 2 * Alignment) + Alignment;
    uint64_t Limit = Base + Size + GapBytes;
    if (Limit > From.End) {
      if (std::exchange(Wrapped, true))
        return 0;
      From.Next = From.Begin;
      continue;
    }
    auto After = Live.lower_bound(Limit);
    uint64_t Taken = After == Live.begin() ? 0 : std::prev(After)->second->range().End;
    if (Taken <= From.Next) {
      From.Next = Base + Size;
      return Base;
    }
    From.Next = Taken;
  }
}

std::shared_ptr<Allocation> AddressSpace::insert(MemoryKind Kind, uint64_t Base, uint64_t Size,
                                                 std::shared_ptr<std::byte> Data, Domain &Owner) {
  auto A = std::make_shared<Allocation>();
  A->Base = Base;
  A->Size = Size;
  A->Data = std::move(Data);
  A->Usable = A->range();
  A->Kind = Kind;
  A->Owner = &Owner;
  Live.emplace(Base, A);
  return A;
}

std::shared_ptr<Allocation> AddressSpace::allocate(MemoryKind Kind, uint64_t Size, Domain &Owner,
                                                   uint64_t Alignment) {
  bool Managed = Kind == MemoryKind::Managed;
  bool OnHost = Managed || Kind == MemoryKind::Pinned;
  uint64_t Base = OnHost ? takeAddresses(Managed ? ManagedArena : HostArena, Size, getpagesize())
                         : takeAddresses(DeviceArena, Size, std::max<uint64_t>(Alignment, 16));
  if (!Base)
    return nullptr;
  auto Data = OnHost ? hostContents(Base, Size, Managed) : privateContents(Size);
  if (!Data)
    return nullptr;
  std::memset(Data.get(), JunkByte, Size);
  std::shared_ptr<Allocation> A = insert(Kind, Base, Size, std::move(Data), Owner);
  if (Checker)
    Checker->noteFresh(*A);
  return A;
}

std::shared_ptr<Allocation> AddressSpace::expose(const Allocation &Whole, uint64_t Address,
                                                 uint64_t Size) {
  uint64_t Base =
      takeAddresses(DeviceArena, Size, std::min<uint64_t>(Address & -Address, GapBytes));
  if (!Base)
    return nullptr;
  auto Part = insert(MemoryKind::Part, Base, Size, {Whole.Data, Whole.at(Address)}, *Whole.Owner);
  Part->Guests = Whole.Guests;
  return Part;
}

std::shared_ptr<Allocation> AddressSpace::adopt(MemoryKind Kind, void *Host, uint64_t Size,
                                                Domain &Owner) {
  auto Base = reinterpret_cast<uint64_t>(Host);
  if (Kind == MemoryKind::Alias) {
    uint64_t Page = takeAddresses(DeviceArena, Size + getpagesize(), getpagesize());
    if (!Page)
      return nullptr;
    Base = Page + Base % getpagesize();
  }
  std::shared_ptr<std::byte> Borrowed(static_cast<std::byte *>(Host), [](std::byte *) {});
  return insert(Kind, Base, Size, std::move(Borrowed), Owner);
}

void AddressSpace::release(const Allocation &A) {
  auto Found = Live.find(A.Base);
  if (Found == Live.end() || Found->second.get() != &A)
    return;
  if (RecentlyFreed.size() == RememberedFrees)
    RecentlyFreed.pop_back();
  RecentlyFreed.push_front({A.range(), A.describe()});
  if (Checker)
    Checker->noteFreed(A);
  invalidateTranslations();
  Live.erase(Found);
}

std::shared_ptr<Allocation> AddressSpace::find(uint64_t Address) const {
  auto After = Live.upper_bound(Address);
  if (After == Live.begin() || !std::prev(After)->second->contains(Address, 1))
    return nullptr;
  return std::prev(After)->second;
}

bool AddressSpace::overlapsAny(const ByteRange &Bytes) const {
  auto After = Live.lower_bound(Bytes.End);
  return After != Live.begin() && std::prev(After)->second->range().overlaps(Bytes);
}

const AddressSpace::Tombstone *AddressSpace::findTombstone(uint64_t Address) const {
  auto Found = std::ranges::find_if(
      RecentlyFreed, [&](const Tombstone &T) { return T.Bytes.overlaps({Address, Address + 1}); });
  return Found == RecentlyFreed.end() ? nullptr : &*Found;
}

std::string AddressSpace::describe(uint64_t Address) const {
  if (std::string Known = askTool(Address); !Known.empty())
    return Known;
  std::shared_ptr<Allocation> A = find(Address);
  return A ? describeOffset(Address - A->Base, A->Size, A->describe())
           : fmt::format("the memory at {:#x}", Address);
}

std::string AddressSpace::explain(uint64_t Address) const {
  std::shared_ptr<Allocation> Around = find(Address);
  if (std::string Known = askTool(Address); !Known.empty())
    return fmt::format("is {}{}", Known,
                       Around && Around->Usable.overlaps({Address, Address + 1})
                           ? ", and the access runs past its end"
                           : "");
  if (Around)
    return fmt::format("runs past the end of {}", Around->describe());
  if (const Tombstone *Freed = findTombstone(Address))
    return fmt::format("is in freed memory: {}", Freed->Description);
  if (Address < UsualGapBytes)
    return "is a null pointer";
  if (regionOf(Address) == Region::Elsewhere)
    return Address >> 47 ? "is not an address; the pointer may be uninitialized"
                         : "is host memory that is not mapped to the device";
  auto After = Live.upper_bound(Address);
  if (After != Live.begin())
    if (const Allocation &A = *std::prev(After)->second; Address - A.range().End < GapBytes / 2)
      return fmt::format("is {} bytes past the end of {}", Address - A.range().End, A.describe());
  if (After != Live.end() && After->first - Address <= GapBytes / 2)
    return fmt::format("is {} bytes before {}", After->first - Address, After->second->describe());
  return "is in no live allocation";
}

AddressSpace::Region AddressSpace::regionOf(uint64_t Address) const {
  if (Address < DeviceArena.Begin || Address >= ManagedArena.End)
    return Region::Elsewhere;
  if (Address < DeviceArena.End)
    return Region::Device;
  return Address < HostArena.End ? Region::Host : Region::Managed;
}

void AddressSpace::protectFromHost(const Allocation &Managed, bool Protect) {
  if (mprotect(reinterpret_cast<void *>(Managed.Base), roundUp(Managed.Size, getpagesize()),
               Protect ? PROT_NONE : PROT_READ | PROT_WRITE))
    reportFatal(fmt::format("cannot change the protection of {}", Managed.describe()));
}

} // namespace ferry::sim
