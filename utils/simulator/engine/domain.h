#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ferry::sim {

enum class FaultKind {
  IllegalAddress,
  MisalignedAddress,
  WrongAddressSpace,
  IllegalCall,
  IllegalInstruction,
  StackOverflow,
  Trap,
  Assertion,
  Deadlock,
  Unsupported, ///< Valid code that the simulator cannot run.
  Injected,
};

struct Fault {
  FaultKind Kind;
  std::string Text;
  /// Of a bad access.
  uint64_t Address = 0;
  bool Writes = false;
  /// See places.h.
  uint32_t Place = 0;
};

/// Memory and work that belong together and fail together, such as a CUDA context.
/// A driver keeps its domains for the life of the process. Guarded by the scheduler's lock.
struct Domain {
  int Device = 0;
  /// The first fault. From then on the domain's work is dropped.
  std::optional<FaultKind> Failure;
  /// Domains whose device memory this one's kernels may touch.
  std::vector<const Domain *> Peers;
  bool ReachesPageableMemory = false;
  uint64_t HeapLimit = 0;
  uint64_t HeapUsed = 0;
  /// What kernels have printed since the driver last passed it on.
  std::string Output;
};

} // namespace ferry::sim
