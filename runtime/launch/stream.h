// A plugin's stream, with the memory and the staging that go with it.
#pragma once

#include "runtime/launch/kernel_cache.h"
#include "runtime/launch/launch_states.h"
#include "runtime/launch/stream_pool.h"
#include "runtime/tooling/observer.h"
#include "support/errors.h"
#include "support/guarded_count.h"

#include <absl/functional/function_ref.h>

#include <functional>

namespace ferry {

class Device;
class Stream;

/// A plugin's ticket that also waits for staged copies to reach the user's memory. Streams last
/// as long as their device, so a ticket never dangles. The empty ticket is done.
struct Ticket {
  Stream *On = nullptr;
  uint64_t Sequence = 0;

  // Any thread may call these. done() makes no driver call, and poll() does not block.
  bool done() const;
  Expected<bool> poll() const;
  Error wait() const;
};

/// Working memory that a higher layer keeps with a stream, so that a warm region allocates none.
struct Scratch {
  virtual ~Scratch() = default;
};

/// Threads: one holder at a time, who is the leasing thread or holds a lane's mutex.
/// Others only use its tickets, flushPools() and the members that say how far it is.
/// Ownership: belongs to its Device.
class alignas(64) Stream {
public:
  /// Larger copies go straight to the plugin, which pipelines them.
  static constexpr size_t LargestStagedCopy = 128 << 10;

  Stream(Device &Owner, unsigned Id, std::unique_ptr<plugin::Stream> Native);

  Device &device() const { return Owner; }
  unsigned id() const { return Id; }
  plugin::Stream &native() const { return *Native; }

  /// While it lasts, what is enqueued belongs to the operation that was announced.
  class [[nodiscard]] Announcement {
  public:
    explicit Announcement(Stream *On = nullptr, Operation *Issued = nullptr)
        : On(On), Issued(Issued) {}
    Announcement(const Announcement &) = delete;
    ~Announcement() {
      if (On) [[unlikely]]
        On->tellIssued(*Issued);
    }

  private:
    Stream *const On;
    Operation *const Issued;
  };

  // These tell the observers, if there are any.
  void report(const DataEvent &Event) { (void)announce(Event); }
  Announcement announce(const DataEvent &Event) {
    return Observers ? tell({.Kernel = {}, .Shape = {}, .Data = Event}) : Announcement();
  }
  Announcement announce(std::string_view Kernel, const plugin::Grid &Shape, uint32_t TeamsAsked) {
    return Observers ? tell({Kernel, Shape, TeamsAsked}) : Announcement();
  }
  EventSite site() const;

  /// What is reported belongs to this episode. Null unless there are observers.
  Episode *Current = nullptr;
  void beginEpisode(Episode &Fresh);
  /// Its work is done.
  void endEpisode(Episode &Done);

  Ticket tail() { return {this, Native->tail().Sequence}; }
  /// Waits for everything enqueued so far, and takes back the memory that it used.
  Error finish();
  /// After a failed wait: no staged copy will be unpacked into the program's memory later.
  void dropUnpacks();
  /// Takes back the memory of finished copies and launches.
  void collect() {
    if (PinnedMemory.waitingBytes())
      PinnedMemory.collect(doneThrough());
    if (DeviceMemory.waitingBytes()) [[unlikely]]
      DeviceMemory.collect(doneThrough());
  }
  Error orderAfter(Ticket Other);

  /// \p From stays unchanged until the copy is done.
  Error copyToDevice(void *To, const void *From, size_t Bytes);
  /// As copyToDevice, but \p From may go away as soon as this returns.
  Error upload(void *To, const void *From, size_t Bytes);
  Error copyToHost(void *To, const void *From, size_t Bytes);
  bool stages(size_t Bytes) const { return StagesCopies && Bytes <= LargestStagedCopy; }
  /// Copies into a pinned block, which the caller reads if it likes and hands to freePinned().
  Expected<Block> fetch(const void *From, size_t Bytes);
  /// A pinned block for the caller to fill. This waits if many are in use.
  Expected<Block> takeStaging(size_t Bytes);
  void freePinned(Block Unused) { PinnedMemory.giveBack(Unused); }
  void freePinnedAfterTail(Block Busy) { PinnedMemory.giveBackAfter(Busy, tail().Sequence); }
  /// The work enqueued so far counts as done only when \p Scatter has run too, on whichever thread
  /// sees it complete.
  void unpackAfterTail(std::function<void()> Scatter) {
    addUnpack({tail().Sequence, nullptr, nullptr, 0, std::move(Scatter)});
  }

  Expected<Block> allocate(size_t Bytes) { return take(DeviceMemory, Bytes); }
  /// \p Unused may come from any stream of the device, and no unfinished work may use it.
  void free(Block Unused) { DeviceMemory.giveBack(Unused); }
  /// As free(), for a block that the work enqueued so far may use.
  void freeAfterTail(Block Busy) { DeviceMemory.giveBackAfter(Busy, tail().Sequence); }
  /// Hands idle blocks and launch states to the heaps.
  void flushPools();

  /// Calls \p Attempt, which gives an Error or an Expected. While it lacks memory, frees all that
  /// is idle on the device, waits for other constructs to end, and calls it again.
  template <typename Function> auto reclaiming(Function &&Attempt) -> decltype(Attempt()) {
    auto Result = Attempt();
    if (lacksMemory(Result)) [[unlikely]]
      FERRY_TRY(retryUntilItFits([&] { return !lacksMemory(Result = Attempt()); }));
    return Result;
  }

  /// Constructs that have started here, and that have ended and given their memory back.
  GuardedCount Started, Ended;
  /// Its holder waits for memory, or for another thread that may.
  std::atomic<bool> IsStalled{false};

  LaunchStates States;
  KernelCache Kernels;
  std::vector<std::unique_ptr<Scratch>> SpareScratch;

private:
  friend Ticket;

  /// A staged copy to the host, whose last step is a memcpy by whoever sees it complete.
  struct Unpack {
    uint64_t Sequence;
    void *To;
    const void *From;
    size_t Bytes;
    /// If set, it runs instead of the memcpy.
    std::function<void()> Scatter = {};
  };
  static constexpr uint64_t NothingToUnpack = UINT64_MAX;

  uint64_t doneThrough() const {
    uint64_t Completed = Native->completed();
    return std::min(Completed, OldestUnpack.load(std::memory_order_acquire) - 1);
  }
  Announcement tell(Operation Issued);
  void tellIssued(Operation &Issued);
  void addUnpack(Unpack Next);
  void unpackCompleted();
  Expected<Block> take(StreamPool &Pool, size_t Bytes) {
    return reclaiming([&] { return Pool.take(Bytes); });
  }
  /// Only a failure of the stream is an error.
  Error retryUntilItFits(absl::FunctionRef<bool()> Fits);

  Device &Owner;
  const unsigned Id;
  const bool StagesCopies;
  const std::unique_ptr<plugin::Stream> Native;
  StreamPool DeviceMemory, PinnedMemory;

  std::mutex UnpackMutex;
  std::vector<Unpack> Unpacks;
  std::atomic<uint64_t> OldestUnpack{NothingToUnpack};
};

/// The episode of a routine, for as long as it is in scope.
class RoutineEpisode {
public:
  /// \p Used may be null.
  explicit RoutineEpisode(Stream *Used) : On(Observers ? Used : nullptr) {
    if (On)
      On->beginEpisode(Own);
  }
  RoutineEpisode(const RoutineEpisode &) = delete;
  ~RoutineEpisode() {
    if (On)
      On->endEpisode(Own);
  }

private:
  Stream *const On;
  Episode Own{Episode::Routine};
};

inline bool Ticket::done() const { return Sequence == 0 || On->doneThrough() >= Sequence; }

} // namespace ferry
