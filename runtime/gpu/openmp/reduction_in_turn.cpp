// Reductions of variables that cannot go through shuffles: arrays whose length is not a constant,
// and objects that own memory. One thread at a time combines its copies with the leader's. See
// utils/compiler/passes/mending/reductions_in_turn.h.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/barrier.h"
#include "runtime/gpu/openmp/locks.h"
#include "runtime/gpu/openmp/shared_variables.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

using CombineFn = void (*)(void **Into, void **From);

/// A thread's private copies.
struct Variables {
  /// Their addresses, and then whatever else the combiner reads.
  void **List;
  uint64_t Slots;
  const uint64_t *Bytes;
  uint64_t Count;
  uint64_t Alignment;
};

/// The start of a block that other threads can read. A list and its variables follow.
struct Parcel {
  Parcel *Next;
  void **list() { return reinterpret_cast<void **>(this + 1); }
};

/// What to put in a parcel. Its list points at the other variables where they are.
enum class Contents { All, ThoseOnStack };

bool isPacked(const void *Variable, Contents Packed) {
  return Packed == Contents::All || gpu::isOnStack(Variable);
}

[[gnu::noinline]] uint64_t parcelBytes(const Variables &Own, Contents Packed) {
  uint64_t Bytes = sizeof(Parcel) + Own.Slots * sizeof(void *);
  for (uint64_t I = 0; I < Own.Count; ++I)
    if (isPacked(Own.List[I], Packed))
      Bytes += Own.Alignment - 1 + Own.Bytes[I];
  return Bytes;
}

[[gnu::noinline]] Parcel *pack(const Variables &Own, Contents Packed, void *Block) {
  auto *Made = static_cast<Parcel *>(Block);
  Made->Next = nullptr;
  char *Free = reinterpret_cast<char *>(Made->list() + Own.Slots);
  for (uint64_t I = 0; I < Own.Slots; ++I) {
    void *Listed = Own.List[I];
    if (I < Own.Count && isPacked(Listed, Packed)) {
      Free = __builtin_align_up(Free, Own.Alignment);
      Listed = __builtin_memcpy(Free, Listed, Own.Bytes[I]);
      Free += Own.Bytes[I];
    }
    Made->list()[I] = Listed;
  }
  return Made;
}

[[gnu::noinline]] void unpack(Parcel &From, const Variables &Own) {
  for (uint64_t I = 0; I < Own.Count; ++I)
    if (From.list()[I] != Own.List[I])
      __builtin_memcpy(Own.List[I], From.list()[I], Own.Bytes[I]);
}

/// The leader's parcel.
FERRY_SHARED uintptr_t Gathering;

/// What the parcels of a launch's teams may take of the heap.
constexpr uint64_t ParcelBudget = 2 << 20;

/// Stands in for a list in the usual teams reduction, whose records are chains of parcels.
struct Delivery {
  Parcel *Own;
  /// Set for the leader of the last team.
  Parcel **Records;
};

void storeRecord(void *Records, int32_t Index, void *List) {
  static_cast<Parcel **>(Records)[Index] = static_cast<Delivery *>(List)->Own;
}

void extendRecord(void *Records, int32_t Index, void *List) {
  static_cast<Delivery *>(List)->Own->Next = static_cast<Parcel **>(Records)[Index];
  storeRecord(Records, Index, List);
}

void findRecords(void *Records, int32_t, void *List) {
  static_cast<Delivery *>(List)->Records = static_cast<Parcel **>(Records);
}

template <typename... Parameters> void doNothing(Parameters...) {}

Parcel *packForLastTeam(const Variables &Own, uint64_t Bytes) {
  void *Block = gpu::heapAllocate(Bytes);
  if (!Block)
    fail("ferry: error: the device heap has no room for a team's %llu bytes of a reduction; raise "
         "LIBOMPTARGET_HEAP_SIZE\n",
         Bytes);
  return pack(Own, Contents::All, Block);
}

} // namespace

extern "C" {

using RecordFn = void (*)(void *Records, int32_t Index, void *List);
int32_t __kmpc_nvptx_teams_reduce_nowait_v2(const Ident *, void *, uint32_t CompiledCapacity,
                                            uint64_t, void *List,
                                            void (*Shuffle)(void *, int16_t, int16_t, int16_t),
                                            void (*GatherWarps)(void *, int32_t), RecordFn Store,
                                            RecordFn CombineIntoRecord, RecordFn Load,
                                            RecordFn CombineIntoList);

/// The caller that gets 1 holds the result, and updates the original variables.
[[gnu::always_inline]] int32_t __ferry_parallel_reduce_in_turn(const Variables &Own,
                                                               CombineFn Combine) {
  const Place Self = currentPlace();
  if (Self.Size == 1)
    return 1;
  const uint64_t Bytes = parcelBytes(Own, Contents::ThoseOnStack);
  if (Self.Id == 0)
    Gathering =
        reinterpret_cast<uintptr_t>(pack(Own, Contents::ThoseOnStack, allocateShared(Bytes)));
  regionBarrier(Self.Size);
  auto *Leaders = reinterpret_cast<Parcel *>(Gathering);
  for (uint32_t Turn = 1; Turn < Self.Size; ++Turn) {
    if (Turn == Self.Id)
      Combine(Leaders->list(), Own.List);
    regionBarrier(Self.Size);
  }
  if (Self.Id != 0)
    return 0;
  unpack(*Leaders, Own);
  releaseShared(Leaders, Bytes);
  return 1;
}

/// A caller that gets 1 holds \p Lock. It updates the original variables, and then ends its turn.
///
/// Each team leaves a parcel, and the last one combines them in the teams' order. If they own
/// memory, which ends with their team, or are too large, each team makes its own update instead.
[[gnu::always_inline]] int32_t __ferry_teams_reduce_in_turn(const Variables &Own, CombineFn Combine,
                                                            uint32_t CompiledCapacity,
                                                            int32_t OwnsMemory, uint32_t &Lock) {
  bool Updates = team().ExecMode == Mode::Generic || gpu::threadId() == 0;
  const uint64_t Bytes = parcelBytes(Own, Contents::All);
  if (!OwnsMemory && Bytes * gpu::blockCount() <= ParcelBudget) {
    Delivery Team = {Updates ? packForLastTeam(Own, Bytes) : nullptr, nullptr};
    Updates = __kmpc_nvptx_teams_reduce_nowait_v2(
        nullptr, nullptr, CompiledCapacity, sizeof(void *), &Team, doNothing, doNothing,
        storeRecord, extendRecord, findRecords, doNothing);
    for (uint32_t Index = 0, Seen = 0; Updates && Seen < gpu::blockCount(); ++Index)
      for (Parcel *Next = Team.Records[Index]; Next; ++Seen) {
        Parcel *Current = Next;
        Next = Current->Next;
        if (Seen == 0)
          unpack(*Current, Own);
        else
          Combine(Own.List, Current->list());
        gpu::heapFree(Current);
      }
  }
  while (Updates && !tryLock(Lock))
    gpu::pause();
  return Updates;
}

void __ferry_end_teams_turn(uint32_t &Lock) { unlock(Lock); }

} // extern "C"
