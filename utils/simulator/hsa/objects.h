// What HSA's handles and pointers stand for. All of it is guarded by the scheduler's lock. A call
// that waits releases that lock, so it holds a shared_ptr to whatever it still needs afterwards.
#pragma once

#include "utils/simulator/engine/program.h"
#include "utils/simulator/engine/stream.h"
#include "utils/simulator/hsa/code_object.h"
#include "utils/simulator/hsa/errors.h"

namespace ferry::sim::hsa {

struct Queue;
struct Task;

/// Memory that the runtime knows: from a pool, locked, or part of a loaded code object.
struct Buffer {
  std::shared_ptr<Allocation> Memory;
  Agent &Owner;
  const Pool *Source = nullptr;
  /// The bytes that the host and copies see. Kernels see Memory->Data, which may be a cache of
  /// them.
  std::shared_ptr<std::byte> Contents = Memory->Data;
  uint32_t Locks = 0;

  // The rest is for Coherence.
  /// The contents as they were before writes that no fence has released, or when they were cached.
  std::vector<std::byte> Clean = {};
  const Agent *LastWriter = nullptr;
  uint64_t WrittenAt = 0, CachedAt = 0;

  bool isOnHost() const { return !Owner.isGpu(); }
  bool isCoarse() const { return !Source || Source->Grain == Pool::Kind::Coarse; }
  std::byte *at(uint64_t Address) const { return Contents.get() + (Address - Memory->Base); }
};

struct Signal {
  hsa_signal_value_t Value = 0;
  /// The host can sleep on it.
  bool HasInterrupt = false;
  Queue *DoorbellOf = nullptr;
  /// Unfinished work that will subtract from it, and that waits for it to be 0.
  std::vector<Task *> Producers = {}, Consumers = {};
  /// Threads and handlers that wait for it.
  uint32_t Watchers = 0;
  uint32_t Polls = 0;
  /// What has finished, as an acquiring load tells its caller.
  Clock Released = {};
  /// A kernel wrote host memory and completed this signal, but released too little.
  const Agent *UnreleasedOn = nullptr;
  uint64_t UnreleasedAt = 0;
  /// When the work that last completed it began and ended, if profiling was on for that.
  std::optional<std::pair<Instant, Instant>> Times = {};

  bool meets(hsa_signal_condition_t Condition, hsa_signal_value_t Other) const {
    return Condition == HSA_SIGNAL_CONDITION_EQ   ? Value == Other
           : Condition == HSA_SIGNAL_CONDITION_NE ? Value != Other
           : Condition == HSA_SIGNAL_CONDITION_LT ? Value < Other
                                                  : Value >= Other;
  }
};

struct Handler {
  std::shared_ptr<Signal> Watched;
  hsa_signal_condition_t Condition;
  hsa_signal_value_t Value;
  hsa_amd_signal_handler Function;
  void *Data;

  bool isDue() const { return Watched->meets(Condition, Value); }
};

struct Reader {
  std::span<const std::byte> Bytes;
  size_t Hash;
  /// Live executables that it was loaded into.
  uint32_t Users = 0;
};

struct Executable {
  bool Frozen = false;
  std::vector<std::shared_ptr<Reader>> Readers;
  std::vector<hsa_executable_symbol_t> Symbols;
  std::vector<std::shared_ptr<Buffer>> Storage;
  uint64_t UnfinishedDispatches = 0;
  Clock Dispatches;
};

/// A kernel or a variable, loaded for one agent.
struct Symbol {
  std::shared_ptr<Executable> Home;
  Agent &Gpu;
  std::string Name;
  uint64_t Address = 0, Size = 0;
  /// Both are null for a variable.
  std::shared_ptr<const CodeObject::Kernel> Kernel = {};
  std::shared_ptr<Program> Code = {};
};

union Packet {
  std::array<uint32_t, 16> Words;
  hsa_kernel_dispatch_packet_t Dispatch;
  hsa_barrier_and_packet_t Barrier;

  uint32_t field(uint32_t Offset, uint32_t Width) const {
    return Words[0] >> Offset & ((1U << Width) - 1);
  }
  uint32_t type() const { return field(HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE); }
};
static_assert(sizeof(Packet) == 64);

/// One end of a copy.
struct Operand {
  std::shared_ptr<Buffer> Home; ///< Null for pageable memory.
  ByteRange Bytes;

  std::byte *data() const {
    return Home ? Home->at(Bytes.Begin) : reinterpret_cast<std::byte *>(Bytes.Begin);
  }
  bool isOnHost() const { return !Home || Home->isOnHost(); }
  size_t size() const { return Bytes.End - Bytes.Begin; }
};

/// A packet or a copy, from its submission until it has finished.
struct Task {
  enum class Kind { Dispatch, BarrierAnd, BarrierOr, Copy };
  /// Packets that hardware would not accept stop their queue when their turn comes.
  struct Rejection {
    Status Code;
    std::string Reason;
    /// It is a memory fault rather than a queue error.
    std::optional<uint64_t> Address = {};
  };

  Kind What;
  Agent &Runner;
  uint64_t Thread = 0, Serial = 0;
  Instant SubmittedAt = {}, BeganAt = {};
  std::vector<std::shared_ptr<Signal>> Dependencies = {};
  std::shared_ptr<Signal> Completion = {};
  bool Wanted = false, IsTimed = false;
  /// Set when it starts. The lane's frontier is then this task, and all that is ordered before it.
  std::shared_ptr<Stream> Lane = {};

  // A packet.
  Queue *Home = nullptr;
  uint64_t Index = 0;
  Packet Contents{};
  bool WaitsForEarlier = false;
  uint32_t Acquire = HSA_FENCE_SCOPE_NONE, Release = HSA_FENCE_SCOPE_NONE;
  std::optional<Rejection> Rejected = {};

  // A dispatch.
  std::shared_ptr<Symbol> Kernel = {};
  uint64_t LaunchId = 0, StartedAt = 0;
  Operand Kernarg{};
  std::vector<std::byte> Arguments = {};
  /// The explicit arguments, 8 bytes at a time.
  std::vector<uint64_t> Words = {};
  std::vector<std::shared_ptr<Buffer>> Written = {};

  // A copy.
  Operand To{}, From{};
  bool Fails = false;

  bool isBarrier() const { return What == Kind::BarrierAnd || What == Kind::BarrierOr; }
  Ticket ticket() const { return {Lane->Line, Lane->Line->Enqueued}; }
};

/// Never freed, so that a stale pointer can still be told from a wrong one.
struct Queue {
  using ErrorCallback = void (*)(hsa_status_t, hsa_queue_t *, void *);

  hsa_queue_t Public{};
  Agent &Gpu;
  ErrorCallback OnError;
  void *ErrorData;
  std::shared_ptr<Allocation> Ring = {};
  /// By slot: the thread that claimed it.
  std::vector<uint64_t> Claimants = {};
  uint64_t FirstWriter = 0;
  bool HasSeveralWriters = false, StoresWriteIndex = false;
  bool Dead = false, IsTimed = false;

  /// ReadIndex <= Fetched <= WriteIndex. The doorbell has announced packets below Announced.
  uint64_t WriteIndex = 0, Announced = 0, Fetched = 0, ReadIndex = 0;
  /// Packets below this one have to start, because something waits for one of them.
  uint64_t MustStart = 0;
  uint32_t Polls = 0;
  /// The packets from ReadIndex to Fetched, and the earlier ones that have not finished.
  std::deque<std::shared_ptr<Task>> Waiting = {};
  std::vector<Task *> Running = {};
  /// All finished packets, and those that every later packet follows even without its barrier bit.
  Clock Finished = {}, Fence = {};
  Clock Dispatches = {};

  /// The watchdog's.
  uint64_t StuckAt = 0, StuckTicks = 0;

  Packet &slot(uint64_t Index) const {
    return reinterpret_cast<Packet *>(Ring->Data.get())[Index & (Claimants.size() - 1)];
  }
  uint64_t size() const { return Claimants.size(); }
};

} // namespace ferry::sim::hsa
