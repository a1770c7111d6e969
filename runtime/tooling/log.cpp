#include "runtime/tooling/log.h"

#include "runtime/tooling/observer.h"
#include "support/errors.h"

namespace ferry {
namespace {

std::atomic<uint32_t> ChosenTopics{0};
std::atomic<bool> ProgramHasChosen{false};

class LogObserver final : public Observer {
public:
  void onDevice(int Number, const plugin::DeviceInfo &Info) override {
    if (logs(UINT32_MAX))
      printLine(format("device {} is {} ({}, {})", Number, Info.Name, Info.Arch, Info.Uid));
  }

  void onCompiledCode(int Device, const CompileEvent &Event) override {
    constexpr std::array Ways{"compiled", "found in the cache",
                              "shared with another device or library"};
    if (logs(UINT32_MAX))
      printLine(format("device {}: {} code from {} IR: {}, {:.1f} ms", Device, Event.For,
                       Event.From, Ways[static_cast<size_t>(Event.Source)], Event.Wait.count()));
  }

  void onLaunch(const EventSite &Site, std::string_view Kernel,
                const plugin::Grid &Shape) override {
    if (!logs(log_topic::Launches))
      return;
    print(Site,
          format("launch {}, blocks={} threads={}{}", describeKernel(Kernel), Shape.blockCount(),
                 Shape.blockThreads(),
                 Shape.DynamicSharedBytes ? format(" shared={}", Shape.DynamicSharedBytes) : ""));
  }

  void onData(const EventSite &Site, const DataEvent &Event) override {
    if (!Event.Host || !logs(Event.isCopy() ? log_topic::Copies : log_topic::Changes))
      return;
    constexpr std::array Verbs{"map",      "unmap", "copy in",   "copy out",
                               "allocate", "free",  "associate", "disassociate"};
    print(Site, format("{} {}, {} bytes, host {} device {}", Verbs[Event.What], Event.Name.text(),
                       Event.Bytes, Event.Host, Event.Device));
  }

  void onItem(const EventSite &Site, const ItemEvent &Event) override {
    std::string Item = format("{}, {} bytes, host {}", Event.Name.text(), Event.Bytes, Event.Host);
    if (logs(log_topic::Items))
      print(Site, format("item {}: {}", Item, Event.Clause));
    if (Event.What == ItemEvent::Found && logs(log_topic::Reuse))
      print(Site, format("present {} device {}", Item, Event.Device));
    if (Event.What == ItemEvent::Absent && logs(log_topic::Absent))
      print(Site, format("absent {}", Item));
  }

private:
  static void print(const EventSite &Site, const std::string &What) {
    std::string Place = Site.Place.text();
    printLine(format("device {} stream {}: {}{}{}", Site.Device, Site.Stream, Place,
                     Place.empty() ? "" : ": ", What));
  }
};

void choose(uint32_t Topics) {
  static std::atomic<bool> IsListed{false};
  ChosenTopics = Topics;
  if (Topics && !IsListed.exchange(true))
    Observers.add(*new LogObserver);
}

} // namespace

void startLog(const Settings &Chosen) {
  if (!ProgramHasChosen)
    choose(Chosen.Log);
}

void setLogTopics(uint32_t Topics) {
  ProgramHasChosen = true;
  choose(Topics);
}

bool logs(uint32_t Topic) { return ChosenTopics.load(std::memory_order_relaxed) & Topic; }

} // namespace ferry
