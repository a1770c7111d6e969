#pragma once

#include "utils/simulator/cuda/api.h"
#include "utils/simulator/engine/domain.h"

#include <string_view>

namespace ferry::sim::cuda {

/// An error that a real driver would return. It is thrown, so that an entry point reads as its list
/// of checks, and enter() turns it into the result. It never reaches the client.
struct Refusal {
  CUresult Code;
  std::string Reason;
  /// Hardware would have accepted the call, so the code alone would puzzle the user.
  bool IsSimulatorLimit = false;
};

[[noreturn]] void refuse(CUresult Code, std::string Reason);

/// For what the simulator does not offer: NOT_SUPPORTED, with a message on standard error.
[[noreturn]] void refuseUnsupported(std::string Reason);

inline void require(bool Condition, const char *Reason, CUresult Code = CUDA_ERROR_INVALID_VALUE) {
  if (!Condition)
    refuse(Code, Reason);
}

/// Where a result goes.
template <typename T> T &output(T *Pointer) {
  require(Pointer, "the pointer for a result is null");
  return *Pointer;
}

/// Null for a code that does not exist.
const char *errorName(CUresult Code);
/// Takes a name, with or without CUDA_ERROR_, or a number.
std::optional<CUresult> parseError(std::string_view Text);
bool isSticky(CUresult Code);
CUresult errorFor(FaultKind Kind);

} // namespace ferry::sim::cuda
