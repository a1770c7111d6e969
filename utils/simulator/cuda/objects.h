// What CUDA's handles stand for. All of it is guarded by the scheduler's lock. A call that waits
// releases that lock, so it holds a shared_ptr to whatever it still needs afterwards.
#pragma once

#include "utils/simulator/cuda/cubin.h"
#include "utils/simulator/cuda/device.h"
#include "utils/simulator/cuda/errors.h"
#include "utils/simulator/cuda/jit_logs.h"
#include "utils/simulator/engine/handle_table.h"
#include "utils/simulator/engine/program.h"
#include "utils/simulator/engine/stream.h"

#include <unordered_map>

namespace ferry::sim::cuda {

struct CudaStream;

/// Never freed, so that a stale handle can still be told from a wrong one.
struct Context : Domain {
  CUcontext Handle = nullptr;
  cuda::Device *Gpu = nullptr;
  bool IsPrimary = false;
  bool Destroyed = false;
  CUresult InjectedError = CUDA_SUCCESS;
  bool FailureWasReturned = false;
  size_t StackLimit = 1 << 10;
  size_t PrintfLimit = 1 << 20;
  bool HeapIsFixed = false, PrintfIsFixed = false;
  std::shared_ptr<CudaStream> NullStream;
  std::unordered_map<uint64_t, std::shared_ptr<CudaStream>> PerThreadStreams;
  /// Everything submitted that the host has not seen complete.
  Clock AllWork;
  /// What the streams that synchronize with the null stream have been given.
  Clock BlockingWork;

  /// The sticky error, if there is one.
  CUresult error() const {
    if (!Failure)
      return CUDA_SUCCESS;
    return *Failure == FaultKind::Injected ? InjectedError : errorFor(*Failure);
  }
};

/// A block of cuMemAllocAsync, which is valid only between two places in stream order.
struct PoolBlock {
  struct Life {
    Ticket Birth;
    std::optional<Clock> BeforeFree;
  };
  std::vector<Life> Lives;

  bool admits(const Ticket &Use, const Clock &BeforeUse) const {
    return std::any_of(Lives.begin(), Lives.end(), [&](const Life &L) {
      return BeforeUse.covers(L.Birth) && (!L.BeforeFree || L.BeforeFree->covers(Use));
    });
  }
  bool freed() const { return Lives.back().BeforeFree.has_value(); }
};

struct CudaStream : Stream {
  enum class Role { Null, Blocking, NonBlocking };
  CudaStream(Context &Owner, uint64_t Id, Role Kind)
      : Stream(Owner, Id), Owner(Owner), Kind(Kind) {}

  Context &Owner;
  const Role Kind;
  uint32_t UnansweredQueries = 0;
  /// The block that cuMemFreeAsync took last, to be handed out again at once.
  std::shared_ptr<Allocation> Spare;
};

struct Event {
  Context &Owner;
  bool IsTimed = false;
  /// Of the latest record, once the stream has got there.
  std::shared_ptr<Instant> Stamp = {};

  std::optional<Clock> Work = {}; ///< Nothing until it is recorded.
  uint32_t UnansweredQueries = 0;
};

struct Link {
  Context &Owner;
  JitLogs Logs;
  std::vector<std::byte> Output = {};
};

struct Module {
  Context &Owner;
  Cubin Image;
  std::shared_ptr<Program> Code;
  /// By their names in the cubin.
  std::multimap<std::string, std::shared_ptr<Allocation>, std::less<>> Variables = {};
  std::map<std::string, CUfunction, std::less<>> Functions = {};
  Clock Launches = {};
};

struct Function {
  Context &Owner;
  std::shared_ptr<Module> Home;
  std::string Name;
  Cubin::Function Resources;
  Program::Kernel Kernel;
  uint32_t MaxThreads;
  uint32_t MaxDynamicSharedBytes;
  /// For the constructor and destructor kernels, whose parameters the driver supplies.
  std::vector<uint64_t> HiddenParameters = {};
};

} // namespace ferry::sim::cuda
