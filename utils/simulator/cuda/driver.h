// The state of the simulated driver, and what every entry point does on its way in.
#pragma once

#include "utils/simulator/common/process.h"
#include "utils/simulator/cuda/errors.h"
#include "utils/simulator/cuda/objects.h"
#include "utils/simulator/engine/record.h"
#include "utils/simulator/engine/report.h"
#include "utils/simulator/engine/scheduler.h"

#include <fmt/format.h>

namespace ferry::sim::cuda {

/// Legal but slow things that a client did. Tests put limits on them.
struct Counts {
  uint64_t NullStreamUses = 0, TimedEvents = 0, DeviceWaits = 0, PinnedAllocations = 0, Frees = 0;
  uint64_t BlockingPageableCopies = 0, ModuleLoads = 0, FunctionLookups = 0, StackResizes = 0;
};

/// Guarded by the lock of Work, but for the constant members. Never destroyed.
struct Driver {
  struct CallCounter {
    uint64_t Calls = 0;
    /// FERRY_SIM_FAIL's errors, by the number of the call.
    std::map<uint64_t, CUresult> Failures;
  };

  /// Reads and checks the settings on first use.
  static Driver &get();

  Context &createContext(int Ordinal);
  std::shared_ptr<CudaStream> createStream(Context &Owner, CudaStream::Role Kind);
  /// Refuses with OUT_OF_MEMORY.
  std::shared_ptr<Allocation> allocate(MemoryKind Kind, uint64_t Size, Context &Owner,
                                       uint64_t Alignment = 256);
  /// Does nothing for memory that has been released already.
  void release(const Allocation &A);
  /// Without concurrent managed access, kernels own that memory until the host has seen them end.
  void updateManagedProtection();

  const Profile Traits = Profile::fromSettings();
  std::vector<Device> Devices = visibleDevices();
  AddressSpace Memory;
  Scheduler Work{Memory, {.Serial = Traits.Serial}};
  Random Dice;
  bool Initialized = false;

  HandleTable<CUcontext, Context, 1> Contexts;
  HandleTable<CUstream, CudaStream, 2> Streams;
  HandleTable<CUevent, Event, 3> Events;
  HandleTable<CUmodule, Module, 4> Modules;
  HandleTable<CUfunction, Function, 5> Functions;
  HandleTable<CUlinkState, Link, 6> Links;
  std::vector<std::byte> DeadCubin;
  std::unordered_map<const Allocation *, std::shared_ptr<PoolBlock>> PoolBlocks;
  Clock KernelsOwningManagedMemory;
  bool ManagedIsProtected = false;

  std::unordered_map<std::string_view, CallCounter> Calls;
  Counts Slow;

private:
  Driver();
};

/// The calling thread's contexts. The current one is at the back.
std::vector<Context *> &contextStack();

/// One call of the API, holding the lock. Whatever finds a handle refuses a bad one.
class Call {
public:
  /// What the call may be made without.
  enum Needs { Initialization, Nothing };

  Call(std::string_view Name, Needs Precondition);

  Device &device(CUdevice Ordinal) const;
  /// The current context, which must exist and be in working order.
  Context &context();
  Context &context(CUcontext Handle) const;
  /// Real drivers let some calls on an explicit handle pass without a current context.
  void expectContext() const;
  /// Refuses if \p C is destroyed or has failed.
  void checkHealth(Context &C);

  /// Resolves the default streams, and orders the result as their rules require.
  std::shared_ptr<CudaStream> stream(CUstream Handle);
  std::shared_ptr<Event> event(CUevent Handle);
  std::shared_ptr<Module> module(CUmodule Handle);
  std::shared_ptr<Function> function(CUfunction Handle);
  std::shared_ptr<Link> link(CUlinkState Handle);

  void submit(const std::shared_ptr<CudaStream> &To, decltype(Operation::Work) Work);
  /// Checks a use by the stream's next operation against the copies and the libraries' calls that
  /// are not ordered before it. \p Routine is null for a copy. \p Caller is "file:line", or empty.
  void noteUse(const CudaStream &S, Allocation &Memory, ByteRange Bytes, bool Writes,
               const char *Routine = nullptr, const std::string &Caller = "") const;
  /// Releases, in stream order, the block that a stream keeps for reuse.
  void dropSpare(const std::shared_ptr<CudaStream> &Of);
  /// Waits, but promises the client nothing: what it does next is not ordered after \p Work.
  void stall(Clock Work, Context &C);
  /// Stalls for all work of a context, as calls that change its memory map do on hardware.
  void stallDevice(Context &C);
  /// Waits, and tells the client so.
  void synchronize(Clock Work, Context &C);
  CUresult query(const Clock &Work, Context &C, uint32_t &Unanswered);

  /// Names this call in the report.
  void breach(std::string_view Rule, std::string_view Text) const;

  Driver &D;
  const std::string_view Name;
  Scheduler::Lock Lock;

private:
  template <typename Table, typename Handle>
  auto find(const Table &In, Handle H, const char *Noun, const char *Rule);
  void injectFailure(CUresult Code);
  void observe(const Clock &Work);
};

/// Passes on what the context's kernels have printed.
void flushOutput(Context &C);

/// Whether FERRY_SIM_FAIL may name \p Function. If so, the name in storage that lasts.
std::optional<std::string_view> findEntryPoint(std::string_view Function);

/// cuFuncGetParamInfo, whose own symbol may resolve to null.
CUresult getParameterInfo(CUfunction Handle, size_t Index, size_t *Offset, size_t *Size);

/// "cuMemAlloc" for "cuMemAlloc_v2".
constexpr std::string_view withoutVersion(std::string_view Name) {
  return Name.substr(0, Name.rfind("_v"));
}

bool isForkedChild();
/// Arranges for exit, fork and the host's own faults. cuInit calls it once.
void attachToProcess();
/// Prints what the client could not know from the code alone, and records the rest.
CUresult answer(std::string_view Name, const Refusal &R);

/// Runs \p Body as the entry point \p Name. Body returns nothing, or a result that is no failure.
template <typename Function>
CUresult enter(std::string_view Name, Function Body, Call::Needs Needed = Call::Initialization) {
  // The lock may have been held at the fork, so it is not touched.
  if (isForkedChild())
    return CUDA_ERROR_NOT_INITIALIZED;
  try {
    Call C(withoutVersion(Name), Needed);
    if constexpr (std::is_void_v<decltype(Body(C))>) {
      Body(C);
      return CUDA_SUCCESS;
    } else {
      return Body(C);
    }
  } catch (const Refusal &R) {
    return answer(withoutVersion(Name), R);
  } catch (const std::bad_alloc &) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
}

} // namespace ferry::sim::cuda
