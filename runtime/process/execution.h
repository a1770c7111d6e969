// Running a construct to its end: at once, or as a deferred task that libomp polls.
#pragma once

#include "runtime/launch/launch.h"
#include "runtime/mapping/construct.h"
#include "runtime/process/runtime.h"

namespace ferry {

/// Lives with a stream between constructs, so that a warm one allocates nothing.
struct Execution final : Scratch {
  Construct Work;
  Stream *On = nullptr;
  /// For a target region.
  KernelRef Code;
  KernelParameters Parameters;
  /// For messages.
  Episode::Kind Directive = Episode::Region;
  SourcePlace Place;

  DeferredStream *Borrowed = nullptr;
  Backoff Polls;
  /// Empty unless there were observers when it began.
  std::optional<Episode> Observed;
};

/// Holds a stream while the caller issues the work, until it hands the result to finish().
/// A failure ends the program, for the data on the device is then in doubt.
class Issue {
public:
  Issue(DataEnvironment &Target, Episode::Kind Directive, SourcePlace Place, bool NoWait);

  /// Null if the construct has been dropped, because the process is exiting.
  Execution *execution() const { return Running; }
  /// Waits for the work, or else leaves it for libomp to poll.
  void finish(Error Issued);

private:
  Execution *Running = nullptr;
  /// Where libomp looks for an unfinished task's handle; null if the construct must block.
  void **TaskHandle = nullptr;
};

/// Advances the construct behind a task's \p Handle, and clears the handle when it has ended.
/// libomp calls this, on any thread, for as long as the handle is set.
void pollDeferred(void **Handle);

} // namespace ferry
