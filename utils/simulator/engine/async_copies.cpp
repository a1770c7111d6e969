#include "utils/simulator/engine/async_copies.h"

#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/memory.h"
#include "utils/simulator/engine/services.h"

#include <fmt/format.h>

namespace ferry::sim {
namespace {

using Piece = std::array<std::byte, 16>;

} // namespace

void AsyncCopies::start(const Site &At, uint32_t Group, uint64_t To, uint64_t From, uint32_t Bytes,
                        uint32_t SourceBytes) {
  if (tagKindOf(To) != TagKind::Shared || tagKindOf(From) != TagKind::None)
    raiseFault(FaultKind::WrongAddressSpace, At,
               "an asynchronous copy must go from global memory to shared memory");
  if ((To | From) % Bytes)
    raiseFault(FaultKind::MisalignedAddress, At,
               fmt::format("misaligned asynchronous copy of {} bytes from {:#x} to {:#x}", Bytes,
                           From, To));
  // A bad source is reported even if nothing ever waits.
  Piece Junk;
  SourceBytes = std::min(SourceBytes, Bytes);
  readBytes(At, Junk.data(), From, SourceBytes);
  Junk.fill(std::byte{JunkByte});
  writeBytes(At, To, Junk.data(), Bytes);
  Pending.push_back({&At, To, From, Group, Bytes, SourceBytes});
}

void AsyncCopies::wait(uint32_t Newest) {
  auto IsCovered = [&](const Copy &C) { return C.Group + Newest < Marks; };
  for (const Copy &C : Pending)
    if (Piece Contents{}; IsCovered(C)) {
      readBytes(*C.At, Contents.data(), C.From, C.SourceBytes);
      writeBytes(*C.At, C.To, Contents.data(), C.Bytes);
    }
  std::erase_if(Pending, IsCovered);
}

} // namespace ferry::sim
