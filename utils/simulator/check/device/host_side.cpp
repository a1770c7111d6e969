#include "utils/simulator/check/device/host_side.h"

#include "utils/simulator/check/device/allocator_blocks.h"
#include "utils/simulator/check/device/shadow.h"
#include "utils/simulator/check/device/team_order.h"
#include "utils/simulator/common/tool.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/scheduler.h"
#include "utils/simulator/engine/settings.h"

namespace ferry::sim::check {
namespace {

/// Calls \p Visit(History, Start, Mask) for the words of a range that a kernel may have accessed.
template <typename Visitor>
void forEachUsedWord(const std::byte *Where, uint64_t Bytes, Visitor Visit) {
  forEachPart<ShadowPage::Bytes>(Where, Bytes, [&](const std::byte *First, uint64_t Part) {
    if (isShadowed(First))
      forEachPart<WordBytes>(First, Part, [&](const std::byte *Start, uint64_t Length) {
        Visit(editShadow(Start), Start, bytesOfWord(Start, Length));
      });
  });
}

class DriverMemory final : public CheckedMemory {
public:
  DriverMemory(AddressSpace &Memory, Scheduler &Work) : Memory(Memory), Work(Work) {}

  void confine(uint64_t Address, uint64_t Bytes) override {
    Scheduler::Lock Held(Work, /*IsClient=*/false);
    if (std::shared_ptr<Allocation> A = Memory.find(Address)) {
      A->Usable = {Address, Address + Bytes};
      Memory.invalidateTranslations();
      if (!Bytes)
        noteFreed(*A);
    }
  }

  std::optional<UnsavedWrite> takeUnsaved(uint64_t Address, uint64_t Bytes,
                                          bool MayBeScratch) override {
    Scheduler::Lock Held(Work, /*IsClient=*/false);
    std::shared_ptr<Allocation> A = Memory.find(Address);
    if (!A || A->isOnHost() || !A->contains(Address, Bytes))
      return std::nullopt;
    UnsavedWrite Found{};
    Access Writer{};
    bool WasRead = false;
    auto Take = [&](const WordHistory &History, const std::byte *Start, uint8_t Mask) {
      const uint8_t Lost = History.Word.Unsaved & Mask;
      WasRead |= (Lost & ~History.Word.Unread) != 0;
      History.Word.Unsaved &= ~Mask;
      if (Lost && !Found.Bytes) {
        Found.Address =
            Address + (Start - A->at(Address)) + std::countr_zero(Lost) - std::countr_zero(Mask);
        // A later read may have taken the place of the write.
        if (const Access *Own =
                History.find([&](auto &Each) { return Each.Writes && Each.Bytes & Lost; }))
          Writer = *Own;
      }
      Found.Bytes += std::popcount(Lost);
    };
    forEachUsedWord(A->at(Address), Bytes, Take);
    if (!Found.Bytes || (MayBeScratch && WasRead))
      return std::nullopt;
    Found.Writer = describeAccessor(Writer);
    Found.Place = describePlace(Writer.Place);
    Found.Kernel = kernelOf(Writer);
    Found.Stack = stackOf(Writer.Place);
    return Found;
  }

  std::vector<Finding> heapLeaks() override {
    Scheduler::Lock Held(Work, /*IsClient=*/false);
    return findHeapLeaks();
  }

private:
  AddressSpace &Memory;
  Scheduler &Work;
};

} // namespace

void offerToTool(AddressSpace &Memory, Scheduler &Work) {
  registerMemory(*new DriverMemory(Memory, Work));
}

void noteFresh(const Allocation &A) {
  if (settings().Checks && !A.isOnHost() && A.Kind != MemoryKind::Variable)
    renew(A.Data.get(), A.Size, Contents::Unwritten);
}

void noteFreed(const Allocation &A) {
  if (!settings().Checks || A.Kind == MemoryKind::Part)
    return;
  renew(A.Data.get(), A.Size, Contents::Written);
  TeamOrder::forgetFlags(A.Data.get(), A.Size);
}

void noteCopy(const Allocation *Into, const std::byte *To, const std::byte *From, uint64_t Bytes) {
  if (!settings().Checks)
    return;
  forEachUsedWord(From, Bytes, [](const WordHistory &History, const std::byte *, uint8_t Mask) {
    History.Word.Unread &= ~Mask;
  });
  if (Into && !Into->isOnHost())
    copyUnwritten(To, From, Bytes);
}

void noteFill(const std::byte *To, uint64_t Bytes) {
  if (settings().Checks)
    mark(To, Bytes, Contents::Written);
}

} // namespace ferry::sim::check
