// One construct on its way through a stream, whether or not its thread waits for it.
#pragma once

#include "runtime/launch/launch.h"
#include "runtime/mapping/construct.h"
#include "runtime/process/runtime.h"

namespace ferry {

/// Call describe() and begin(), add the items to Work, and then call start() and issue(). Once the
/// work is done, call end().
/// Threads: the holder of its stream. It is reused, so that a warm
/// construct allocates nothing.
struct Execution final : Scratch {
  void describe(DataEnvironment &Device, Episode::Kind Which, SourcePlace Met, bool IsNoWait) {
    Target = &Device;
    Directive = Which;
    Place = Met;
    NoWait = IsNoWait;
    Foreign = nullptr;
    Caller = nullptr;
  }
  void begin(Stream &Queue) {
    On = &Queue;
    Work.begin(Target->Table, Queue);
  }
  /// Before issue().
  void moveTo(Stream &Queue) {
    On = &Queue;
    Work.moveTo(Queue);
  }
  /// From here on it is at work in its stream, and what that reports belongs to it.
  void start() {
    On->Started.add(1);
    if (Observers) [[unlikely]]
      On->beginEpisode(Observed.emplace(
          Episode{.What = Directive, .NoWait = NoWait, .Place = Place, .Caller = Caller}));
  }
  /// For a target region: sets Code, if the device is fit for the program.
  Error findCode(const void *RegionId);

  bool mayBlock(HostWriters Before) const { return Work.mayBlock(Directive, Before); }
  /// \p Turn, unless it is null, is unlocked as soon as the construct has its device memory.
  Error issue(const LaunchRequest &Asked, std::unique_lock<std::mutex> *Turn = nullptr);
  /// After issue(): whether later work in the stream sees all that the construct does.
  bool endsOnDevice() { return Work.endsOnDevice(Directive); }
  /// Blocks until all its work is done.
  Error wait();
  /// Ends the program if \p Result is a failure, for the data on the device is then in doubt.
  void require(Error Result) {
    if (Result) [[unlikely]]
      fail(std::move(Result));
  }
  template <typename T> T require(Expected<T> Result) {
    require(Result.takeError());
    return std::move(*Result);
  }
  void end() {
    if (Observed) [[unlikely]] {
      On->endEpisode(*Observed);
      Observed.reset();
    }
    On->Ended.add(1);
    Code.reset();
  }

  // A construct that nobody waits for holds its stream only now and then.
  void leave();
  /// Gives the episode that the stream was in.
  Episode *resume() { return std::exchange(On->Current, Observed ? &*Observed : nullptr); }

  Construct Work;
  Stream *On = nullptr;
  KernelRef Code;
  Episode::Kind Directive = Episode::Region;
  /// For an interop construct: the program's own stream, to be joined with this one.
  plugin::ForeignStream *Foreign = nullptr;
  /// Where the program's call returned to, if that was before start().
  const void *Caller = nullptr;

private:
  Error issueRegion(const LaunchRequest &Asked, std::unique_lock<std::mutex> *Turn);
  Error issueData(std::unique_lock<std::mutex> *Turn);
  Error markCopies();
  [[noreturn]] void fail(Error Failure);

  DataEnvironment *Target = nullptr;
  SourcePlace Place;
  bool NoWait = false;
  KernelParameters Parameters;
  /// Empty unless there were observers when it began.
  std::optional<Episode> Observed;
};

} // namespace ferry
