// What a thread keeps about the tasks that it is inside, implicit ones included.
//
// An explicit task always has a frame. An implicit one gets its frame when it first needs one, and
// most never do. Only a frame's own thread changes it.
#pragma once

#include "runtime/gpu/openmp/team.h"

namespace ferry::device {

struct Event;
struct HeldLock;

struct TaskFrame {
  TaskFrame *Outer;
  /// Of detached descendants that may be incomplete.
  Event *Events;
  /// The nestable locks that the task owns.
  HeldLock *Locks;
  Controls Values;
  uint8_t Level;
  bool IsExplicit, IsFinal;
};

/// The team's leader calls it before any thread of the team uses a frame.
void resetFrames();

/// The current task's frame, or null if it has none.
TaskFrame *currentFrame();
/// The same, but makes one if need be.
TaskFrame &ownFrame();

/// Makes \p Frame, which stays the caller's, that of the current task until popFrame().
void pushFrame(TaskFrame &Frame) asm("__ferry_push_frame");
void popFrame();

/// Every thread calls it at the end of each region, and of the kernel.
void endImplicitTask();

/// The current task's control variables.
Controls controls();
/// The same, for a change that no other task may see.
Controls &ownControls();

} // namespace ferry::device
