#include "utils/simulator/engine/services.h"

#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/program.h"
#include "utils/simulator/engine/report.h"
#include "utils/simulator/engine/settings.h"

#include <fmt/format.h>

#include <chrono>
#include <set>

namespace ferry::sim {
namespace {

/// A poll uses up a turn faster than other operations, so that waiting threads give way.
constexpr int32_t PollCost = 64;
/// Host stack that is kept for these services and the C library beneath them.
constexpr size_t ServiceStackBytes = 128 << 10;

void charge(GpuThread &T, int32_t Cost) {
  T.Budget -= Cost;
  if (T.Budget < 0) [[unlikely]]
    T.Team->yield(T);
}

void poll(GpuThread &T, const Site &At) {
  T.At = &At;
  T.Polled = true;
  charge(T, PollCost);
}

void endIteration(GpuThread &T, const Site &At) {
  if (std::exchange(T.PolledInThisIteration, false) && T.PolledAt &&
      T.PolledAt->Function == At.Function && T.Team->Run.launch().LosesLanesAcrossCalls)
    T.Team->noteRetry(T, At);
}

uint64_t localAddress(const GpuThread &T, uint32_t Offset) {
  return uint64_t{T.LocalTag} << 32 | Offset;
}

bool fits(uint32_t Offset, uint64_t Bytes, uint64_t Size) {
  return Bytes <= Size && Offset <= Size - Bytes;
}

[[noreturn, gnu::noinline]] void raiseTaggedFault(const Site &At, uint64_t Address, uint64_t Bytes,
                                                  bool Writes) {
  const GpuThread &T = *Running;
  // An offset just below zero has borrowed from the tag.
  uint64_t Tag = (Address + (uint64_t{1} << 31)) >> 32;
  auto Why = [&]() -> std::string {
    if (static_cast<uint32_t>(Address) >> 24 == ForeignOffset >> 24)
      return "was cast from an address that is not in this thread's own stack or shared memory";
    if (Tag == T.LocalTag)
      return "is outside the live frames of this thread's stack";
    if (Tag == T.Team->SharedTag && T.Team->Check)
      return "is " + T.Team->Views.describe(Address) +
             (T.Team->sharedWindow(Address).serves(Address, 1, false)
                  ? ", and the access runs past its end"
                  : "");
    if (Tag == T.Team->SharedTag)
      return fmt::format("is outside the block's {} bytes of shared memory", T.Team->Shared.size());
    return tagKindOf(Address) == TagKind::Local ? "is on the stack of another GPU thread"
                                                : "is in the shared memory of another block";
  };
  raiseAccessFault(At, Address, Bytes, Writes, Why());
}

[[noreturn, gnu::noinline]] void raiseMisaligned(const Site &At, uint64_t Address) {
  raiseFault(FaultKind::MisalignedAddress, At,
             fmt::format("misaligned {} of {} bytes at {:#x}", At.Writes ? "write" : "read",
                         At.Size, Address));
}

[[noreturn, gnu::noinline]] void raiseWrongSpace(const Site &At, TagKind Space, uint64_t Address) {
  constexpr const char *Names[] = {"global", "local", "shared"};
  raiseFault(FaultKind::WrongAddressSpace, At,
             fmt::format("an instruction for {} memory was given an address in {} memory; unless "
                         "the program casts between address spaces, the compiler is at fault",
                         Names[static_cast<int>(Space)],
                         Names[static_cast<int>(tagKindOf(Address))]));
}

[[noreturn, gnu::noinline]] void raiseStackOverflow(const Site &At, uint64_t Needed) {
  raiseFault(FaultKind::StackOverflow, At,
             fmt::format("stack overflow: {} bytes are needed and the limit is {}; raise the "
                         "stack limit, which LIBOMPTARGET_STACK_SIZE sets",
                         Needed, Running->Team->Run.launch().StackBytes));
}

/// The memory around an access, all of which the thread may access in the same way.
[[gnu::always_inline]] inline Window windowFor(GpuThread &T, const Site &At, uint64_t Address,
                                               uint64_t Bytes, bool Writes) {
  if (tagKindOf(Address) == TagKind::None)
    return T.Team->Run.windowFor(At, Address, Bytes, Writes);
  Window Own = tagKindOf(Address) == TagKind::Local
                   ? Window{localAddress(T, 0), T.LocalBytes, T.Stack.locals()}
                   : T.Team->sharedWindow(Address);
  if (!Own.serves(Address, Bytes, Writes))
    raiseTaggedFault(At, Address, Bytes, Writes);
  return Own;
}

std::byte *locate(GpuThread &T, const Window &Around, uint64_t Address, uint64_t Bytes,
                  bool Writes) {
  std::byte *Where = Around.Data + (Address - Around.Base);
  T.Wrote |= Writes;
  if (Writes && tagKindOf(Address) != TagKind::Local)
    T.Team->Run.noteWrite(Where, Bytes);
  return Where;
}

[[gnu::noinline]] std::byte *accessSlowly(const Site &At, uint64_t Address) {
  GpuThread &T = *Running;
  const bool IsLocal = Address >> 32 == T.LocalTag;
  // The turn ends before the check, since memory can be freed while the thread is suspended.
  if (!IsLocal && At.Polls) {
    T.PolledAt = &At;
    T.PolledInThisIteration = true;
    poll(T, At);
  } else if (!IsLocal) {
    charge(T, 1);
  }
  const Window Around = windowFor(T, At, Address, At.Size, At.Writes);
  if (Address & At.AlignMask) [[unlikely]]
    raiseMisaligned(At, Address);
  if (At.Space && *At.Space != tagKindOf(Address)) [[unlikely]]
    raiseWrongSpace(At, *At.Space, Address);
  if (At.NeedsCoarseMemory && tagKindOf(Address) == TagKind::None) [[unlikely]]
    T.Team->Run.checkCoarse(At, Address);
  // Until the launch has made progress, each write has to be watched.
  if (!IsLocal && !At.Polls && Around.Data != StrayBytes.data() &&
      (!At.Writes || T.Team->Run.hasProgressed()))
    At.Last = {Around.Base, Around.Size - At.Size + 1, Around.Data, ShortcutEpoch};
  return locate(T, Around, Address, At.Size, At.Writes);
}

std::byte *locateForWrite(const Site &At, uint64_t Address, uint64_t Bytes) {
  std::byte *Where = sim::locate(At, Address, Bytes, true);
  if (Running->Team->Check)
    Running->Team->Check->checkWrite(At, {Address, Where, Bytes});
  return Where;
}

uint64_t pushLocals(GpuThread &T, const Site &At, uint64_t Bytes) {
  uint32_t Capacity = T.Team->Run.fiberBytes();
  uint32_t Offset = (T.LocalBytes + At.AlignMask) & ~At.AlignMask;
  size_t HostFrames = T.Stack.locals() - static_cast<std::byte *>(__builtin_frame_address(0));
  if (!fits(Offset, Bytes, Capacity) || HostFrames + ServiceStackBytes > Capacity) [[unlikely]]
    raiseFault(FaultKind::StackOverflow, At,
               "the simulator's own stack for this thread is used up; it grows with the "
               "stack limit, which LIBOMPTARGET_STACK_SIZE sets");
  T.LocalBytes = Offset + ((Bytes + 15) & ~uint64_t{15});
  if (T.Team->Check)
    T.Team->Check->noteNewLocals(T.Stack.locals() + Offset, Bytes);
  return localAddress(T, Offset);
}

std::string describeFault(const Site &At, std::string_view What) {
  const GpuThread &T = *Running;
  const KernelRun &Run = T.Team->Run;
  return fmt::format("{}, team {}, thread {}, at {}: {}", Run.describe(),
                     describePosition(Run.launch().Grid, T.Team->Index),
                     describePosition(T.Team->Size, T.Index), describePlace(T.placeOf(At)), What);
}

std::string describeAccess(uint64_t Address, uint64_t Bytes, bool Writes, std::string_view Why) {
  return fmt::format("illegal {} of {} bytes: {:#x} {}", Writes ? "write" : "read", Bytes, Address,
                     Why);
}

} // namespace

std::string Site::describe() const {
  return Line ? fmt::format("{}:{}", File, Line) : describePlace(Place);
}

void raiseFault(FaultKind Kind, const Site &At, std::string &&What) {
  GpuThread &T = *Running;
  std::string Text = describeFault(At, std::string(std::move(What)));
  if (settings().IsDebugged && isTraced()) {
    printLine("stopping the debugger: " + Text);
    stopDebugger();
  }
  T.Team->Run.setFault({.Kind = Kind, .Text = std::move(Text), .Place = T.placeOf(At)});
  T.Stack.suspend();
  __builtin_unreachable();
}

void raiseAccessFault(const Site &At, uint64_t Address, uint64_t Bytes, bool Writes,
                      std::string &&Why) {
  Running->Team->Run.setFaultedAccess({Address, Writes});
  raiseFault(FaultKind::IllegalAddress, At, describeAccess(Address, Bytes, Writes, Why));
}

void passAccessFault(const Site &At, uint64_t Address, bool Writes) {
  static std::set<uint32_t> Reported;
  const KernelRun &Run = Running->Team->Run;
  if (const uint32_t Place = Running->placeOf(At); Reported.insert(Place).second)
    report(
        {Check::Memory,
         Finding::Error,
         describeFault(At, describeAccess(Address, At.Size, Writes, Run.memory().explain(Address))),
         Run.launch().Name,
         {stackOf(Place)}});
}

void raiseUnsupported(const Site &At) {
  raiseFault(FaultKind::Unsupported, At,
             fmt::format("the simulator does not support {}", At.Operation));
}

void raiseUnreachable(const Site &At) {
  raiseFault(FaultKind::IllegalInstruction, At,
             "reached code that the compiler took to be unreachable");
}

void exitThread() { Running->Team->exit(*Running); }

std::byte *access(const Site &At, uint64_t Address) {
  GpuThread &T = *Running;
  if (Address & At.AlignMask) [[unlikely]]
    return accessSlowly(At, Address);
  if (const Site::Shortcut &Known = At.Last;
      Address - Known.Base < Known.Starts && Known.Epoch == ShortcutEpoch && T.Budget > 0) {
    --T.Budget;
    T.Wrote |= At.Writes;
    return Known.Data + (Address - Known.Base);
  }
  if (Address >> 32 == T.LocalTag && fits(Address, At.Size, T.LocalBytes) &&
      At.Space.value_or(TagKind::Local) == TagKind::Local) {
    T.Wrote |= At.Writes;
    return T.Stack.locals() + static_cast<uint32_t>(Address);
  }
  return accessSlowly(At, Address);
}

std::byte *locate(const Site &At, uint64_t Address, uint64_t Bytes, bool Writes) {
  return locate(*Running, windowFor(*Running, At, Address, Bytes, Writes), Address, Bytes, Writes);
}

void copyBytes(const Site &At, uint64_t To, uint64_t From, uint64_t Bytes) {
  charge(*Running, 1);
  if (!Bytes)
    return;
  std::byte *Source = locate(At, From, Bytes, false), *Target = locate(At, To, Bytes, true);
  if (Running->Team->Check)
    Running->Team->Check->checkCopy(At, {To, Target, Bytes}, {From, Source, Bytes});
  std::memmove(Target, Source, Bytes);
}

void fillBytes(const Site &At, uint64_t To, uint64_t Value, uint64_t Bytes) {
  charge(*Running, 1);
  if (Bytes)
    std::memset(locateForWrite(At, To, Bytes), static_cast<uint8_t>(Value), Bytes);
}

void writeBytes(const Site &At, uint64_t To, const void *From, uint64_t Bytes) {
  if (Bytes)
    std::memcpy(locateForWrite(At, To, Bytes), From, Bytes);
}

void readBytes(const Site &At, void *To, uint64_t From, uint64_t Bytes) {
  if (!Bytes)
    return;
  std::byte *Source = locate(At, From, Bytes, false);
  if (Running->Team->Check)
    Running->Team->Check->checkRead(At, {From, Source, Bytes});
  std::memcpy(To, Source, Bytes);
}

std::byte *hostAddressOf(const Site &, uint64_t Address) {
  const GpuThread &T = *Running;
  if (Address >> 32 == T.LocalTag)
    return T.Stack.locals() + static_cast<uint32_t>(Address);
  if (tagKindOf(Address) == TagKind::Shared) {
    const Window Own = T.Team->sharedWindow(Address);
    return Own.serves(Address, 1, false) ? Own.Data + (Address - Own.Base) : nullptr;
  }
  const Allocation *Around = T.Team->Run.memory().find(Address).get();
  return Around ? Around->at(Address) : reinterpret_cast<std::byte *>(Address);
}

uint64_t sharedBase(const Site &) { return uint64_t{Running->Team->SharedTag} << 32; }

uint64_t dynamicSharedBase(const Site &At) {
  const Launch &L = Running->Team->Run.launch();
  return sharedBase(At) + L.SharedBytes - L.DynamicSharedBytes;
}

uint64_t localBase(const Site &) { return localAddress(*Running, 0); }

void awaitWave(const Site &At) { Running->Team->step(*Running, At); }
void beginCall(const Site &At) { Running->CallSteps.push_back(At.Step); }
void endCall(const Site &) { Running->CallSteps.pop_back(); }

uint64_t enterFunction(const Site &At) {
  GpuThread &T = *Running;
  const Launch &L = T.Team->Run.launch();
  T.GpuStackBytes += At.Variant;
  if (!L.StackIsStatic && T.GpuStackBytes > L.StackBytes) [[unlikely]]
    raiseStackOverflow(At, T.GpuStackBytes);
  T.FixedLocalBytes += At.Size;
  return pushLocals(T, At, At.Size);
}

void leaveFunction(const Site &At, uint64_t Locals) {
  GpuThread &T = *Running;
  T.GpuStackBytes -= At.Variant;
  T.FixedLocalBytes -= At.Size;
  restoreLocals(At, Locals);
}

uint64_t allocateLocal(const Site &At, uint64_t Bytes) {
  GpuThread &T = *Running;
  uint64_t Held = T.GpuStackBytes + (T.LocalBytes - T.FixedLocalBytes);
  uint64_t Limit = T.Team->Run.launch().StackBytes;
  if (Bytes > Limit || Held + Bytes > Limit)
    raiseStackOverflow(At, Held + Bytes);
  return pushLocals(T, At, Bytes);
}

uint64_t saveLocals(const Site &) { return localAddress(*Running, Running->LocalBytes); }

void restoreLocals(const Site &, uint64_t Saved) {
  Running->LocalBytes = static_cast<uint32_t>(Saved);
}

void checkCall(const Site &At, uint64_t Target) {
  if (!Running->Team->Run.launch().Code->isFunction(Target))
    raiseFault(FaultKind::IllegalCall, At,
               fmt::format("call of {:#x}, which is not a device function of this module", Target));
}

void closeLoop(const Site &At) {
  endIteration(*Running, At);
  charge(*Running, 1);
}

void closeStatelessLoop(const Site &At) {
  GpuThread &T = *Running;
  endIteration(T, At);
  if (std::exchange(T.Wrote, false))
    charge(T, 1);
  else
    poll(T, At);
}

void sleepThread(const Site &At) {
  Running->Budget = 0;
  poll(*Running, At);
}

uint64_t readTimer() {
  // A loop that watches the time ends by itself, so it is not a deadlock.
  Running->Team->Run.noteProgress();
  auto Now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(Now).count();
}

} // namespace ferry::sim
