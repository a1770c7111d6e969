// The one way in which tools learn what the runtime does. Unused, it costs a branch an event.
#pragma once

#include "runtime/cache/origin.h"
#include "runtime/tooling/episode.h"

#include <ferry/map_type.h>

#include <chrono>

namespace ferry {

/// The construct that an event belongs to.
struct EventSite {
  int Device;
  unsigned Stream;
  SourcePlace Place;
  /// May be null. A launch or a data event is its latest operation.
  Episode *Within = nullptr;
};

/// A list item, once the present table has been searched for it.
struct ItemEvent {
  enum Kind { Value, Created, Found, Absent } What;
  /// Such as "always tofrom" or "firstprivate".
  std::string_view Clause;
  /// The same in bits of map_type.
  uint64_t Type;
  const void *Host;
  /// Null unless it is Created or Found.
  const void *Device;
  size_t Bytes;
  VariableName Name;
};

/// All of these are device addresses.
struct AttachedPointer {
  uint64_t At, Value;
  /// The start of the mapping that it leads to. The base of a section may lie outside that.
  uint64_t Target;
};

/// Code for a device has been got from IR.
struct CompileEvent {
  std::string_view From, For;
  cache::Origin Source;
  std::chrono::duration<double, std::milli> Wait;
};

struct ImageEvent {
  int Device;
  const plugin::DeviceInfo &Info;
  std::span<const std::byte> Bytes;
  uint64_t Id;
  bool IsLoaded;
};

/// Called on the thread that issues the work, when it is issued, and from many threads at once.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void onDevice(int /*Number*/, const plugin::DeviceInfo &) {}
  virtual void onCompiledCode(int /*Device*/, const CompileEvent &) {}
  virtual void onLaunch(const EventSite &, std::string_view /*Kernel*/, const plugin::Grid &) {}
  virtual void onData(const EventSite &, const DataEvent &) {}
  /// The driver has been given the launch or the copy that one of those two announced.
  virtual void onIssued(const EventSite &, Operation &) {}
  virtual void onItem(const EventSite &, const ItemEvent &) {}
  /// A pointer on the device has been set.
  virtual void onAttach(const EventSite &, const AttachedPointer &) {}
  virtual void onImage(const ImageEvent &) {}
  virtual void onBegin(Episode &) {}
  /// Its work is done and timed. For a deferred construct this may be on any thread.
  virtual void onEnd(Episode &) {}
};

/// The one function of a library that FERRY_TOOLS names. Its observer lives until the process ends.
using StartTool = Observer *(*)();
inline constexpr const char *StartToolName = "ferry_start_tool";

/// Any thread may add to it at any time. Nothing is ever removed.
class ObserverList {
public:
  explicit operator bool() const { return Count.load(std::memory_order_relaxed); }

  template <typename Member, typename... Arguments>
  void tell(Member Observer::*Event, Arguments &&...Details) const {
    for (const std::atomic<Observer *> &Slot : std::span(Slots).first(Count))
      if (Observer *Each = Slot.load(std::memory_order_acquire))
        (Each->*Event)(Details...);
  }

  /// \p Lasting lives until the process ends. Says whether there was room.
  bool add(Observer &Lasting) {
    for (uint32_t Free = Count; Free < Slots.size();)
      if (Count.compare_exchange_weak(Free, Free + 1)) {
        Slots[Free].store(&Lasting, std::memory_order_release);
        return true;
      }
    return false;
  }

  /// While this is not zero, each copy and launch is timed on its own. Whoever adds takes it back.
  std::atomic<int> TimingDemands{0};
  bool wantTimes() const { return TimingDemands.load(std::memory_order_relaxed); }
  /// Set by an observer that expects a call of the driver between onData and onIssued.
  std::atomic<bool> BracketsCopies{false};
  bool wantSeparateCopies() const {
    return wantTimes() || BracketsCopies.load(std::memory_order_relaxed);
  }
  /// One, if an observer must tell a pointer to the end of a block from one to the next block.
  std::atomic<uint8_t> SpareBytes{0};
  size_t spareBytes() const { return SpareBytes.load(std::memory_order_relaxed); }

private:
  std::atomic<uint32_t> Count{0};
  std::array<std::atomic<Observer *>, 16> Slots{};
};
inline constinit ObserverList Observers;

} // namespace ferry
