// One stream's work on its way through the queues and the copy engines.
//
// Both are in order and shared, so whatever waits in them holds up other streams. Work therefore
// stays on the host until it can run, but for two cases that delay nobody for long: a copy may
// wait for a copy, and a kernel may wait for anything on a queue that the stream has to itself.
#pragma once

#include "plugins/amdgpu/amd_module.h"
#include "plugins/amdgpu/queue_pool.h"
#include "plugins/amdgpu/stream_resources.h"
#include "support/fifo.h"

#include <variant>

namespace ferry::plugin::amdgpu {

struct Transfer {
  enum class Route {
    /// The GPU reaches both ends.
    Direct,
    FromPageable,
    ToPageable,
    /// From a GPU whose memory this one cannot reach.
    ThroughHost,
    Fill,
  };
  Route Way;
  std::byte *To;
  const std::byte *From;
  size_t Bytes;
  /// Whose memory each end is, as the driver is to see it.
  hsa_agent_t ToAgent, FromAgent;
  uint8_t FillValue = 0;

  /// How much has been handed to the hardware.
  size_t Issued = 0;
  /// For ThroughHost: the buffer that the next part is on its way to.
  std::byte *Halfway = nullptr;
};

struct Launch {
  const AmdKernel *Code;
  hsa_kernel_dispatch_packet_t Packet;
  std::span<std::byte> Arguments;
};

/// A barrier packet in a queue of the program's. It waits for Go, and then completes Passed.
struct Meeting {
  Signal *Go, *Passed;
};

/// A ticket is a wait for another stream.
using Operation = std::variant<Transfer, Launch, Ticket, Meeting>;

/// Nothing here blocks, and nothing moves but in advance(). Threads: one at a time.
class Pipeline {
public:
  Pipeline(const Agent &Gpu, QueuePool &Queues)
      : Signals(Gpu.Hsa), Arguments(Gpu), Staging(Gpu), Gpu(Gpu), Queues(Queues) {}

  /// Unless \p Timed is null, the steps of \p Work extend it as they are retired.
  void add(const Operation &Work, uint64_t Sequence, const std::shared_ptr<Interval> &Timed) {
    Held.push(Work, Sequence, Timed);
  }
  /// Retires what has finished, and issues what can go. After a failure, only retract() may help.
  Error advance();
  /// Takes back the operation \p Sequence, if it is the only one held and has not begun.
  bool retract(uint64_t Sequence);

  uint64_t completed() const { return Completed; }
  /// The signal of the oldest unfinished step, or null.
  Signal *oldestSignal() { return InFlight.empty() ? nullptr : InFlight.front().Done; }
  /// The other stream's ticket that holds up operation \p Sequence, or an empty one.
  Ticket obstacleTo(uint64_t Sequence);
  /// Adds the names of unfinished kernels on \p Queue, or on any queue if it is null.
  void listKernels(const hsa_queue_t *Queue, std::vector<std::string> &Names);

  SignalPool Signals;
  ArgumentPool Arguments;
  StagingBuffers Staging;

private:
  struct Waiting {
    Operation Work;
    uint64_t Sequence;
    std::shared_ptr<Interval> Timed;
  };

  /// One copy or one dispatch that the hardware has.
  struct Step {
    Signal *Done = nullptr, *Awaited = nullptr;
    /// The last operation that is complete once this step is, or zero.
    uint64_t Completes = 0;
    const AmdKernel *Code = nullptr;
    std::span<std::byte> Arguments;
    std::byte *Staged = nullptr;
    /// Where the staged bytes go at the end.
    std::span<std::byte> UnpackTo;
    std::shared_ptr<Interval> Timed = {};
  };

  // These say whether the whole operation has been issued.
  Expected<bool> issue(Transfer &Copy);
  Expected<bool> issue(const Launch &Kernel);
  Expected<bool> issue(const Meeting &Barrier);
  static Expected<bool> issue(Ticket Other) { return Other.On->knownComplete(Other.Sequence); }

  /// Says whether it issued the next part of \p Copy.
  Expected<bool> issuePart(Transfer &Copy, Signal &Done);
  /// Null while the stream has as many steps in flight as it may.
  Expected<Signal *> nextSignal();
  void track(const Step &Issued);
  Error retireFinished();
  Error readTime(const Step &Finished);
  bool hasKernelInFlight() { return !InFlight.empty() && InFlight.back().Code; }
  void releaseQueueIfIdle();

  const Agent &Gpu;
  QueuePool &Queues;
  Fifo<Waiting> Held;
  /// Copies, then kernels.
  Fifo<Step> InFlight;
  uint64_t Completed = 0;
  /// On the host's clock.
  uint64_t EndOfLastTimed = 0;
  /// Where the kernels in flight are.
  SharedQueue *Borrowed = nullptr;
  bool HasQueueToItself = false;
};

} // namespace ferry::plugin::amdgpu
