// The one way in which tools learn what the runtime does. Unused, it costs a branch an event.
#pragma once

#include "runtime/cache/origin.h"
#include "runtime/tooling/source_text.h"

#include <ferry/plugin.h>

#include <chrono>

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

/// A list item, once the present table has been searched for it.
struct ItemEvent {
  enum Kind { Value, Created, Found, Absent } What;
  /// Such as "always tofrom" or "firstprivate".
  std::string_view Clause;
  const void *Host;
  /// Null unless it is Created or Found.
  const void *Device;
  size_t Bytes;
  VariableName Name;
};

/// Code for a device has been got from IR.
struct CompileEvent {
  std::string_view From, For;
  cache::Origin Source;
  std::chrono::duration<double, std::milli> Wait;
};

/// Called on the thread that issues the work, when it is issued, and from many threads at once.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void onDevice(int Number, const plugin::DeviceInfo &Info) = 0;
  virtual void onCompiledCode(int Device, const CompileEvent &Event) = 0;
  virtual void onLaunch(const EventSite &Site, std::string_view Kernel, const plugin::Grid &) = 0;
  virtual void onData(const EventSite &Site, const DataEvent &Event) = 0;
  virtual void onItem(const EventSite &Site, const ItemEvent &Event) = 0;
};

/// Any thread may fill it at any time. It is never emptied, so a test holds for the call after it.
class ObserverSlot {
public:
  explicit operator bool() const { return Held.load(std::memory_order_relaxed); }
  Observer *operator->() const { return Held.load(std::memory_order_acquire); }
  /// \p Lasting lives until the process ends.
  void fill(Observer &Lasting) { Held.store(&Lasting, std::memory_order_release); }

private:
  std::atomic<Observer *> Held{nullptr};
};
inline constinit ObserverSlot ActiveObserver;

} // namespace ferry
