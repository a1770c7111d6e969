#include "utils/simulator/engine/async_copies.h"

#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/memory.h"
#include "utils/simulator/engine/services.h"

#include <fmt/format.h>

#include <cstring>

namespace ferry::sim {
namespace {

Range rangeAt(const Site &At, uint64_t Address, uint32_t Bytes, bool Writes) {
  return {Address, Bytes ? locate(At, Address, Bytes, Writes) : nullptr, Bytes};
}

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
  SourceBytes = std::min(SourceBytes, Bytes);
  const Range Source = rangeAt(At, From, SourceBytes, false);
  const Range Target = rangeAt(At, To, Bytes, true);
  std::memset(Target.Where, JunkByte, Bytes);
  Copy New{&At, To, From, Group, Bytes, SourceBytes};
  if (Running->Team->Check)
    New.Started = Running->Team->Check->startAsyncCopy(At, Target, Source);
  Pending.push_back(New);
}

void AsyncCopies::wait(uint32_t Newest, bool AreOfWave) {
  auto IsCovered = [&](const Copy &C) { return C.Group + Newest < Marks; };
  for (const Copy &C : Pending) {
    if (!IsCovered(C))
      continue;
    const Range Source = rangeAt(*C.At, C.From, C.SourceBytes, false);
    const Range Target = rangeAt(*C.At, C.To, C.Bytes, true);
    std::fill(std::copy_n(Source.Where, Source.Bytes, Target.Where), Target.Where + Target.Bytes,
              std::byte{});
    if (Running->Team->Check)
      Running->Team->Check->completeAsyncCopy(C.Started, Target, Source, AreOfWave);
  }
  std::erase_if(Pending, IsCovered);
}

const CopyNote *AsyncCopies::findPending(uint64_t Address) const {
  // The two addresses may be through different views.
  auto Found = std::ranges::find_if(Pending, [&](const Copy &C) {
    return (Address - C.To) % (1U << SharedView::Shift) < C.Bytes;
  });
  return Found == Pending.end() ? nullptr : &Found->Started;
}

} // namespace ferry::sim
