// FERRY_LOG.
#include "runtime/tooling/observer.h"
#include "support/errors.h"

namespace ferry {
namespace {

class LogObserver final : public Observer {
public:
  void onDevice(int Number, const plugin::DeviceInfo &Info) override {
    printLine(format("device {} is {} ({})", Number, Info.Name, Info.Arch));
  }

  void onLaunch(const EventSite &Site, std::string_view Kernel,
                const plugin::Grid &Shape) override {
    auto Product = [](const std::array<uint32_t, 3> &Size) {
      return uint64_t{Size[0]} * Size[1] * Size[2];
    };
    print(Site, format("launch {}, blocks={} threads={}", describeKernel(Kernel),
                       Product(Shape.Blocks), Product(Shape.Threads)));
  }

  void onData(const EventSite &Site, const DataEvent &Event) override {
    constexpr std::array Verbs{"map", "unmap", "copy in", "copy out"};
    print(Site, format("{} {}, {} bytes, host {} device {}", Verbs[Event.What], Event.Name.text(),
                       Event.Bytes, Event.Host, Event.Device));
  }

private:
  static void print(const EventSite &Site, const std::string &What) {
    std::string Place = Site.Place.text();
    printLine(format("device {} stream {}: {}{}{}", Site.Device, Site.Stream, Place,
                     Place.empty() ? "" : ": ", What));
  }
};

} // namespace

Observer &logObserver() {
  static auto *Log = new LogObserver;
  return *Log;
}

} // namespace ferry
