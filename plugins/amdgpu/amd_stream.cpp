#include "plugins/amdgpu/amd_stream.h"

#include "plugins/amdgpu/amd_device.h"
#include "plugins/amdgpu/dispatch.h"
#include "plugins/amdgpu/foreign_queue.h"

namespace ferry::plugin::amdgpu {
namespace {

using Route = Transfer::Route;

constexpr uint64_t MostUnfinished = 1024;

std::byte *bytes(void *Address) { return static_cast<std::byte *>(Address); }
const std::byte *bytes(const void *Address) { return static_cast<const std::byte *>(Address); }

} // namespace

AmdStream::AmdStream(AmdDevice &Owner)
    : Owner(Owner), Gpu(Owner.agent()), Work(std::make_unique<Pipeline>(Gpu, Owner.queues())) {
  Owner.addStream(*this);
}

AmdStream::~AmdStream() {
  bool IsIdle = !Gpu.Hsa.isInForkedChild() && !wait(tail().Sequence);
  Owner.removeStream(*this);
  // The hardware may still hold the signals and the memory of work that never ended.
  if (!IsIdle)
    std::ignore = Work.release();
}

Error AmdStream::copyToDevice(void *To, const void *From, size_t Bytes, HostMemory Kind) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  const void *Pinned = Kind == HostMemory::Pinned ? From : Gpu.addressOfPinned(From, Bytes);
  return enqueueCopy({Pinned ? Route::Direct : Route::FromPageable, bytes(To),
                      bytes(Pinned ? Pinned : From), Bytes, Gpu.Handle, Gpu.Cpu});
}

Error AmdStream::copyToHost(void *To, const void *From, size_t Bytes, HostMemory Kind) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  void *Pinned = Kind == HostMemory::Pinned ? To : Gpu.addressOfPinned(To, Bytes);
  return enqueueCopy({Pinned ? Route::Direct : Route::ToPageable, bytes(Pinned ? Pinned : To),
                      bytes(From), Bytes, Gpu.Cpu, Gpu.Handle});
}

Error AmdStream::copyFromDevice(void *To, Device &Source, const void *From, size_t Bytes) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  const Agent &Other = static_cast<AmdDevice &>(Source).agent();
  // Each GPU that a copy names must reach both ends, so a direct one names only this.
  bool Reaches = &Other == &Gpu || Other.shareWith(Gpu, From);
  return enqueueCopy({Reaches ? Route::Direct : Route::ThroughHost, bytes(To), bytes(From), Bytes,
                      Gpu.Handle, Reaches ? Gpu.Handle : Other.Handle});
}

Error AmdStream::fill(void *To, uint8_t Value, size_t Bytes) {
  return enqueueCopy({Route::Fill, bytes(To), nullptr, Bytes, Gpu.Handle, Gpu.Handle, Value});
}

Error AmdStream::enqueueCopy(const Transfer &Copy) {
  if (Timed) [[unlikely]]
    FERRY_TRY(Owner.enableCopyTiming());
  Expected<Lock> Holding = lockForEnqueue();
  if (!Holding)
    return Holding.takeError();
  if (Copy.Way != Route::Direct)
    FERRY_TRY(Work->Staging.prepare());
  return enqueue(*Holding, Copy);
}

Error AmdStream::launch(Kernel &Code, const Grid &Shape, std::span<void *const> Parameters) {
  if (!static_cast<AmdKernel &>(Code).Needs.HasPlainParameters) [[unlikely]]
    return failure("the kernel has a parameter that is not 8 bytes; build it with ferry-cc");
  return launchPacked(Code, Shape, std::as_bytes(Parameters));
}

Error AmdStream::launchPacked(Kernel &Code, const Grid &Shape,
                              std::span<const std::byte> Parameters) {
  const auto &Target = static_cast<AmdKernel &>(Code);
  FERRY_TRY(checkLaunch(Gpu, Target, Shape, Parameters.size()));
  Expected<Lock> Holding = lockForEnqueue();
  if (!Holding)
    return Holding.takeError();
  Expected<std::span<std::byte>> Block = Work->Arguments.take(Target.Needs.ArgumentBytes);
  if (!Block)
    return Block.takeError();
  return enqueue(
      *Holding, Launch{&Target, prepareDispatch(Target, Shape, Parameters, Block->data()), *Block});
}

Error AmdStream::orderAfter(Ticket Other) {
  if (Other.On == this)
    return {};
  // The query also issues whatever of the other stream's work is ready.
  if (Expected<bool> Done = Other.On->query(Other.Sequence); !Done || *Done)
    return Done.takeError();
  Expected<Lock> Holding = lockForEnqueue();
  return Holding ? enqueue(*Holding, Other) : Holding.takeError();
}

Error AmdStream::join(ForeignStream &Other) {
  Expected<Lock> Holding = lockForEnqueue();
  if (!Holding)
    return Holding.takeError();
  Meeting Barrier{};
  for (Signal **Each : {&Barrier.Go, &Barrier.Passed}) {
    Expected<Signal *> Idle = Work->Signals.idle();
    if (!Idle)
      return Idle.takeError();
    ++(*Each = *Idle)->Users;
  }
  // The ring may be full of packets behind an earlier meeting, which only this stream can end.
  for (Backoff ForRoom; !ringOf(Other).tryMarkEnd(Barrier.Passed->Raw, Barrier.Go->Raw);) {
    FERRY_TRY(advance(*Holding));
    Holding->unlock();
    ForRoom.pause();
    Holding->lock();
  }
  return enqueue(*Holding, Barrier);
}

Expected<AmdStream::Lock> AmdStream::lockForEnqueue() {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  if (uint64_t Last = tail().Sequence; Last - completed() >= MostUnfinished)
    FERRY_TRY(wait(Last - MostUnfinished / 2));
  return Lock(Mutex);
}

Error AmdStream::enqueue(Lock &Holding, const Operation &Next) {
  FERRY_TRY(checkHealth(Holding));
  uint64_t Sequence = tail().Sequence + 1;
  Work->add(Next, Sequence, Timed);
  Error Failure = Work->advance();
  if (Failure && Work->retract(Sequence))
    return Failure;
  noteSubmitted();
  if (Failure)
    Breakage = Failure.message();
  else
    publishProgress();
  return Failure;
}

Error AmdStream::checkHealth(Lock &Holding) {
  if (Owner.faults().any()) [[unlikely]] {
    Holding.unlock();
    // A failed assertion has said why.
    Owner.print();
    return Owner.faults().report();
  }
  if (!Breakage.empty()) [[unlikely]]
    return failure("{}", Breakage);
  return {};
}

Error AmdStream::advance(Lock &Holding) {
  FERRY_TRY(checkHealth(Holding));
  if (Error Failure = Work->advance()) {
    Breakage = Failure.message();
    return Failure;
  }
  publishProgress();
  return {};
}

void AmdStream::publishProgress() {
  // A kernel's output comes before anything that waited for the kernel.
  Owner.print();
  noteComplete(Work->completed());
}

Expected<bool> AmdStream::query(uint64_t Sequence) {
  if (knownComplete(Sequence))
    return true;
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  for (;;) {
    Lock Holding(Mutex);
    FERRY_TRY(advance(Holding));
    Ticket Obstacle = Work->obstacleTo(Sequence);
    if (!Obstacle.On)
      return knownComplete(Sequence);
    Holding.unlock();
    if (Expected<bool> Cleared = Obstacle.On->query(Obstacle.Sequence); !Cleared || !*Cleared)
      return Cleared;
  }
}

Error AmdStream::wait(uint64_t Sequence) {
  if (knownComplete(Sequence))
    return {};
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  Lock Holding(Mutex);
  for (Backoff ForRoomInTheRing;;) {
    FERRY_TRY(advance(Holding));
    if (knownComplete(Sequence))
      return {};
    // The other stream first, since its held work moves only while somebody attends to it.
    Ticket Obstacle = Work->obstacleTo(Sequence);
    Signal *Oldest = Obstacle.On ? nullptr : Work->oldestSignal();
    if (Oldest)
      ++Oldest->Users;
    Holding.unlock();
    if (Obstacle.On)
      FERRY_TRY(Obstacle.On->wait(Obstacle.Sequence));
    else if (Oldest)
      sleepBriefly(Gpu, *Oldest);
    else
      ForRoomInTheRing.pause();
    Holding.lock();
    if (Oldest)
      --Oldest->Users;
  }
}

void AmdStream::listKernels(const hsa_queue_t *Queue, std::vector<std::string> &Names) {
  std::scoped_lock Holding(Mutex);
  Work->listKernels(Queue, Names);
}

} // namespace ferry::plugin::amdgpu
