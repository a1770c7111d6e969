// The one way in which tools learn what the runtime does. Unused, it costs a branch an event.
#pragma once

#include "runtime/tooling/source_text.h"

#include <ferry/plugin.h>

namespace ferry {

/// The construct that an event belongs to.
struct EventSite {
  int Device;
  unsigned Stream;
  SourcePlace Place;
};

struct DataEvent {
  enum Kind { Mapped, Unmapped, ToDevice, ToHost } What;
  const void *Host;
  const void *Device;
  size_t Bytes;
  VariableName Name;
};

/// Called on the thread that issues the work, when it is issued, and from many threads at once.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void onDevice(int Number, const plugin::DeviceInfo &Info) = 0;
  virtual void onLaunch(const EventSite &Site, std::string_view Kernel, const plugin::Grid &) = 0;
  virtual void onData(const EventSite &Site, const DataEvent &Event) = 0;
};

/// Set before the first device exists, and then constant.
inline Observer *ActiveObserver = nullptr;

/// Prints a line for each event. It lives until the process ends.
Observer &logObserver();

} // namespace ferry
