#pragma once

#include "utils/simulator/hsa/api.h"

#include <optional>
#include <string>
#include <string_view>

namespace ferry::sim::hsa {

/// An hsa_status_t, or one of AMD's additions, which have a type of their own.
using Status = uint32_t;

/// An error that the real runtime would return. It is thrown, so that an entry point reads as its
/// list of checks, and enter() turns it into the result. It never reaches the client.
struct Refusal {
  Status Code;
  std::string Reason;
  /// Hardware would have accepted the call, so the code alone would puzzle the user.
  bool IsSimulatorLimit = false;
};

[[noreturn]] void refuse(Status Code, std::string Reason);

/// For what the simulator does not offer: HSA_STATUS_ERROR, with a message on standard error.
[[noreturn]] void refuseUnsupported(std::string Reason);

inline void require(bool Condition, const char *Reason,
                    Status Code = HSA_STATUS_ERROR_INVALID_ARGUMENT) {
  if (!Condition)
    refuse(Code, Reason);
}

/// Where a result goes.
template <typename T> T &output(T *Pointer) {
  require(Pointer, "the pointer for a result is null");
  return *Pointer;
}

/// Answers a query with exactly the bytes of \p T, which the caller has to name.
template <typename T> void answerWith(void *Where, std::type_identity_t<T> Value) {
  output(static_cast<T *>(Where)) = Value;
}

/// Null for a code that does not exist.
const char *statusName(Status Code);
/// Takes a name, with or without HSA_STATUS_ERROR_.
std::optional<Status> parseError(std::string_view Text);

} // namespace ferry::sim::hsa
