#include "runtime/gpu/openmp/task_frame.h"

#include "runtime/gpu/atomic.h"
#include "runtime/gpu/openmp/events.h"
#include "runtime/gpu/openmp/shared_variables.h"

namespace ferry::device {
namespace {

constexpr uint32_t WordBits = 32;

/// An entry is valid only while its thread's bit is set. So a kernel's prologue need not touch the
/// table, and only a kernel that reads it has room for it.
FERRY_SHARED uintptr_t Innermost[gpu::MaxBlockSize];
FERRY_SHARED uint32_t Valid[gpu::MaxBlockSize / WordBits];

uint32_t &validWord(uint32_t Thread) { return ((uint32_t *)Valid)[Thread / WordBits]; }
uint32_t validBit(uint32_t Thread) { return 1U << Thread % WordBits; }

TaskFrame *innermostFrame(uint32_t Thread) {
  if (!(relaxed::load(validWord(Thread)) & validBit(Thread)))
    return nullptr;
  return reinterpret_cast<TaskFrame *>(Innermost[Thread]);
}

} // namespace

// These three are behind the team's flag. The link drops their calls from kernels that never push a
// frame; see utils/compiler/passes/lowering/unused_features.cpp.
extern "C" {

[[gnu::noinline]] TaskFrame *__ferry_find_frame() {
  TaskFrame *Frame = innermostFrame(gpu::flatThreadId());
  return Frame && Frame->Level == level() ? Frame : nullptr;
}

[[gnu::noinline]] const Controls *__ferry_find_controls() {
  const TaskFrame *Frame = innermostFrame(gpu::flatThreadId());
  // A worker inherits from the main thread, which stands still meanwhile.
  if (!Frame && team().ExecMode == Mode::Generic)
    Frame = innermostFrame(mainThread());
  return Frame ? &Frame->Values : nullptr;
}

[[gnu::noinline]] void __ferry_drop_frame() {
  TaskFrame *Frame = __ferry_find_frame();
  // Levels stop counting, so an explicit task's frame can seem to be the region's.
  if (!Frame || Frame->IsExplicit)
    return;
  awaitDescendants();
  popFrame();
  releaseShared(Frame, sizeof(*Frame));
}

} // extern "C"

void resetFrames() {
  team().HasFrames = false;
  for (uint32_t I = 0; I < gpu::MaxBlockSize / WordBits; ++I)
    Valid[I] = 0;
}

TaskFrame *currentFrame() { return isRaised(team().HasFrames) ? __ferry_find_frame() : nullptr; }

[[gnu::noinline]] TaskFrame &ownFrame() {
  TaskFrame *Frame = currentFrame();
  if (!Frame) {
    Frame = static_cast<TaskFrame *>(allocateShared(sizeof(TaskFrame)));
    pushFrame(*Frame);
  }
  return *Frame;
}

[[gnu::noinline]] void pushFrame(TaskFrame &Frame) {
  const uint32_t Thread = gpu::flatThreadId();
  Frame = {innermostFrame(Thread), nullptr, nullptr, controls(), uint8_t(level()), false, false};
  Innermost[Thread] = reinterpret_cast<uintptr_t>(&Frame);
  if (Frame.Outer)
    return;
  relaxed::setBits(validWord(Thread), validBit(Thread));
  raise(team().HasFrames);
}

void popFrame() {
  const uint32_t Thread = gpu::flatThreadId();
  Innermost[Thread] = reinterpret_cast<uintptr_t>(innermostFrame(Thread)->Outer);
  if (!Innermost[Thread])
    relaxed::clearBits(validWord(Thread), validBit(Thread));
}

void endImplicitTask() {
  if (isRaised(team().HasFrames))
    __ferry_drop_frame();
}

Controls controls() {
  if (const Controls *Changed = isRaised(team().HasFrames) ? __ferry_find_controls() : nullptr)
    return *Changed;
  return team().Initial;
}

Controls &ownControls() {
  if (team().ExecMode == Mode::Generic && level() == 0 && !currentFrame())
    return team().Initial;
  return ownFrame().Values;
}

} // namespace ferry::device
