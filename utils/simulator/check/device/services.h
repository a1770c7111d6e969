// What device code calls when it is compiled for checking. Everything here runs on the fiber of
// the running GPU thread.
#pragma once

#include "utils/simulator/check/device/access.h"
#include "utils/simulator/engine/site.h"

#include <array>

namespace ferry::sim::check {

/// The suspect bits of a value and their origin, on their way between compiled code and a service
/// or another function. No turn ends while they are here.
struct Mailbox {
  uint32_t Origin;
  alignas(8) std::array<uint8_t, 120> Bits;
};
inline Mailbox Accessed, Returned;
inline std::array<Mailbox, 72> Passed;

/// As access(). A read leaves what is suspect about its value in Accessed.
std::byte *checkedAccess(const Site &At, uint64_t Address);
/// Follows a store whose value may have suspect bits, which are in Accessed.
void checkStored(const Site &At, uint32_t Origin);
/// Reports \p Origin, unless it is 0. Site::Variant is the Use.
void checkUse(const Site &At, uint32_t Origin);

/// Site::Variant holds the scope and these bits.
enum FenceFlag : uint32_t { Acquires = 4, Releases = 8 };
void fence(const Site &At);

/// These surround a call, and keep the thread's call stack.
uint64_t enterCall(const Site &At);
void leaveCall(const Site &At, uint64_t Before);

/// A device runtime announces each of the program's barriers; see TeamCheck.
void announceBarrier(const Site &At, uint32_t Members);

} // namespace ferry::sim::check
