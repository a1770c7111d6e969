// What compiled device code calls. Everything here runs on the fiber of the running GPU thread.
//
// Device code never holds a real address: each access goes through a check, which yields the place
// of the contents. These calls are also where a thread's turn can end.
#pragma once

#include "utils/simulator/engine/domain.h"
#include "utils/simulator/engine/site.h"

#include <array>
#include <cstddef>

namespace ferry::sim {

/// Ends the launch. The fiber is dropped without unwinding.
[[noreturn]] void raiseFault(FaultKind Kind, const Site &At, std::string &&What);
[[noreturn]] void raiseAccessFault(const Site &At, uint64_t Address, uint64_t Bytes, bool Writes,
                                   std::string &&Why);
/// Under the checker, reports a plain access that has missed the device's memory, once for each
/// place. The thread goes on, and the access reaches StrayBytes, which read as zeros.
void passAccessFault(const Site &At, uint64_t Address, bool Writes);
alignas(64) inline std::array<std::byte, 64> StrayBytes;
[[noreturn]] void raiseUnsupported(const Site &At);
[[noreturn]] void raiseUnreachable(const Site &At);
[[noreturn]] void exitThread();

/// Checks the access that \p At describes. The result is good until the next call of a service.
std::byte *access(const Site &At, uint64_t Address);
/// The same for any range. It does not end the turn.
std::byte *locate(const Site &At, uint64_t Address, uint64_t Bytes, bool Writes);
void copyBytes(const Site &At, uint64_t To, uint64_t From, uint64_t Bytes);
void fillBytes(const Site &At, uint64_t To, uint64_t Value, uint64_t Bytes);
void writeBytes(const Site &At, uint64_t To, const void *From, uint64_t Bytes);
void readBytes(const Site &At, void *To, uint64_t From, uint64_t Bytes);

template <typename T> T readValue(const Site &At, uint64_t Address) {
  T Value;
  readBytes(At, &Value, Address, sizeof(T));
  return Value;
}

/// Where a debugger finds what is at \p Address. It checks nothing.
std::byte *hostAddressOf(const Site &At, uint64_t Address);

/// The device address of the block's shared memory.
uint64_t sharedBase(const Site &At);
uint64_t dynamicSharedBase(const Site &At);
/// The device address of the thread's stack.
uint64_t localBase(const Site &At);
/// What a 32-bit pointer holds after a cast from an address that is not its owner's.
inline constexpr uint32_t ForeignOffset = 0x60000000;

/// Returns once no lane of the wave is at an earlier step; see step_plan.h.
void awaitWave(const Site &At);
/// These surround the call of a function that has steps.
void beginCall(const Site &At);
void endCall(const Site &At);

/// Charges a function's frame to the stack, and returns the device address of its locals.
uint64_t enterFunction(const Site &At);
void leaveFunction(const Site &At, uint64_t Locals);
uint64_t allocateLocal(const Site &At, uint64_t Bytes);
uint64_t saveLocals(const Site &At);
void restoreLocals(const Site &At, uint64_t Saved);

/// Faults unless \p Target is a function of the running program.
void checkCall(const Site &At, uint64_t Target);

void closeLoop(const Site &At);
/// For a loop that carries no value from one iteration to the next: unless it wrote something, it
/// can only be waiting.
void closeStatelessLoop(const Site &At);
/// Ends the turn of a thread that says it is waiting.
void sleepThread(const Site &At);

/// Nanoseconds of the host's steady clock.
uint64_t readTimer();

} // namespace ferry::sim
