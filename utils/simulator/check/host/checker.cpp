// The half of `ferry run --check` that knows OpenMP. It observes the runtime, tells the simulated
// drivers the bounds and names of the program's data, and finds what only the host's side shows.
#include "runtime/tooling/observer.h"
#include "support/errors.h"
#include "support/parse.h"
#include "support/settings.h"
#include "utils/simulator/check/host/blocks.h"
#include "utils/simulator/check/host/host_lines.h"
#include "utils/simulator/common/findings.h"
#include "utils/simulator/common/tool.h"

#include <set>
#include <unistd.h>

namespace ferry::checker {
namespace {

using sim::Check;
using sim::Finding;

uint64_t address(const void *Pointer) { return reinterpret_cast<uint64_t>(Pointer); }

std::string placeOf(const EventSite &Site) {
  std::string Place = Site.Place.text();
  return Place.empty() ? programsPlace() : Place;
}

std::string orUnknown(const std::string &Place) {
  return Place.empty() ? "an unknown line (build with -g)" : Place;
}

/// \p Place is "file:line", or empty.
std::vector<sim::CallStack> stackAt(const std::string &Place) {
  const size_t Colon = Place.rfind(':');
  Expected<uint64_t> Line = parseCount(Place.substr(Colon + 1), 1, UINT32_MAX);
  if (!Line)
    return {};
  return {{"", {{"", "", Place.substr(0, Colon), uint32_t(*Line)}}}};
}

class Checker final : public Observer, public sim::Tool {
public:
  void onDevice(int Number, const plugin::DeviceInfo &Info) override {
    IsHost[Number] = Info.Maker == plugin::Vendor::Host;
  }

  void onLaunch(const EventSite &Site, std::string_view, const plugin::Grid &) override {
    if (IsHost[Site.Device])
      warnOnce("host", {Check::Other, Finding::Warning,
                        format("device {} is the host device, whose regions are not checked; build "
                               "the program for the simulated GPU",
                               Site.Device)});
  }

  void onData(const EventSite &Site, const DataEvent &Event) override {
    // Where the device uses the host's own storage, nothing can be lost or out of date.
    if (IsHost[Site.Device] || Event.Host == Event.Device)
      return;
    switch (Event.What) {
    case DataEvent::Mapped:
    case DataEvent::Allocated:
      return begin(Site, Event);
    case DataEvent::Unmapped:
    case DataEvent::Freed:
      return end(Site, address(Event.Device));
    case DataEvent::ToDevice:
    case DataEvent::ToHost:
      return copy(Site, Event);
    case DataEvent::Associated:
    case DataEvent::Disassociated:
      return;
    }
  }

  std::string describe(uint64_t Address) override {
    if (std::optional<DeviceBlock> Block = Known.near(Address))
      return sim::describeOffset(Address - Block->Address, Block->Bytes, Block->describe());
    if (std::optional<DeviceBlock> Block = Known.mappingOfHost(Address))
      return format("the host's address of {}, and no map has attached or translated this pointer",
                    sim::describeOffset(Address - Block->Host, Block->Bytes, Block->describe()));
    return "";
  }

  std::string hostPlace() override { return programsPlace(); }

  void finish() {
    if (getpid() == Process)
      reportLeaks();
  }

private:
  void begin(const EventSite &Site, const DataEvent &Event) {
    Known.add({Site.Device, address(Event.Device), address(Event.Host), Event.Bytes,
               Event.Name.text(), placeOf(Site)});
    for (sim::CheckedMemory *Memory : sim::checkedMemories())
      Memory->confine(address(Event.Device), Event.Bytes);
  }

  void end(const EventSite &Site, uint64_t Address) {
    const std::string Place = placeOf(Site);
    std::optional<DeviceBlock> Block = Known.end(Address, Place);
    if (!Block)
      return;
    if (auto Lost = takeUnsaved(Address, Block->Bytes, !Block->WasCopiedIn))
      warnOfLoss(*Lost, format("dropped at {}", orUnknown(Place)),
                 Block->isMapping() ? "map it with from or tofrom"
                                    : "copy it back before it is freed");
    for (sim::CheckedMemory *Memory : sim::checkedMemories())
      Memory->confine(Address, 0);
  }

  void copy(const EventSite &Site, const DataEvent &Event) {
    const uint64_t Address = address(Event.Device);
    const bool IsIn = Event.What == DataEvent::ToDevice;
    const std::optional<DeviceBlock> Block = Known.near(Address);
    if (Block && (Block->EndedAt || !Block->contains(Address, Event.Bytes))) {
      sim::publish({Check::Memory, Finding::Fatal,
                    format("at {}: illegal {} of {} bytes by a copy: {:#x} is {}{}",
                           orUnknown(placeOf(Site)), IsIn ? "write" : "read", Event.Bytes, Address,
                           describe(Address),
                           !Block->EndedAt && Block->contains(Address, 1)
                               ? ", and the access runs past its end"
                               : ""),
                    "", stackAt(placeOf(Site))});
      sim::endProcess();
    }
    const bool IsScratch = !Block || !Block->WasCopiedIn;
    if (auto Lost = takeUnsaved(Address, Event.Bytes, IsScratch); Lost && IsIn && Event.Host)
      warnOfLoss(*Lost, format("overwritten by the copy at {}", orUnknown(placeOf(Site))),
                 "update the host from the device first");
    if (Block && IsIn && Block->isMapping())
      Known.noteCopyIn(Address);
  }

  static std::optional<sim::UnsavedWrite> takeUnsaved(uint64_t Address, uint64_t Bytes,
                                                      bool MayBeScratch) {
    for (sim::CheckedMemory *Memory : sim::checkedMemories())
      if (auto Found = Memory->takeUnsaved(Address, Bytes, MayBeScratch))
        return Found;
    return std::nullopt;
  }

  void warnOfLoss(const sim::UnsavedWrite &Lost, const std::string &Fate, const char *Remedy) {
    std::string What = describe(Lost.Address);
    warnOnce(Lost.Place + Fate,
             {Check::LostData,
              Finding::Warning,
              format("{}: lost data: {} bytes that kernels wrote, from {} on, are {} with no copy "
                     "back; if the host needs them, {}",
                     Lost.Writer, Lost.Bytes, What.empty() ? "a byte of a global variable" : What,
                     Fate, Remedy),
              Lost.Kernel,
              {Lost.Stack}});
  }

  void reportLeaks() {
    std::map<std::string, std::vector<DeviceBlock>> Alike;
    for (DeviceBlock &Each : Known.live())
      Alike[Each.MadeAt + Each.Name].push_back(std::move(Each));
    for (const auto &[Key, Group] : Alike)
      warnOnce(Key,
               {Check::Leak, Finding::Warning,
                format("leak: {}{} is still {} at exit", Group.front().describe(),
                       Group.size() > 1 ? format(", with {} more like it,", Group.size() - 1) : "",
                       Group.front().isMapping() ? "mapped" : "allocated"),
                "", stackAt(Group.front().MadeAt)});
    for (sim::CheckedMemory *Memory : sim::checkedMemories())
      for (const Finding &Leak : Memory->heapLeaks())
        sim::publish(Leak);
  }

  void warnOnce(const std::string &Key, const Finding &Found) {
    std::scoped_lock Lock(WarnedMutex);
    if (Warned.insert(Key).second)
      sim::publish(Found);
  }

  const pid_t Process = getpid();
  /// An entry is set before its device is used.
  std::array<bool, MaxDevices> IsHost{};
  Blocks Known;
  std::mutex WarnedMutex;
  std::set<std::string> Warned;
};

Checker *Started = nullptr;

/// After the program's exit handlers and static destructors, which may still unmap.
[[gnu::destructor]] void finish() {
  if (Started)
    Started->finish();
}

} // namespace

extern "C" [[gnu::visibility("default")]] Observer *ferry_start_tool() {
  Started = new Checker;
  sim::registerTool(*Started);
  return Started;
}

} // namespace ferry::checker
