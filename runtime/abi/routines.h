// What the omp_* routines have in common.
#pragma once

#include "runtime/abi/host_abi.h"
#include "runtime/process/runtime.h"
#include "support/errors.h"

namespace ferry::abi {

/// A routine's result for \p Outcome: zero, or non-zero and a warning, since a code alone would
/// not say why.
inline int statusOf(const char *Routine, Error Outcome) {
  if (!Outcome)
    return 0;
  warn(format("{} failed: {}", Routine, Outcome.message()));
  return -1;
}

/// The value, or else a warning and \p Otherwise.
template <typename T> T valueOr(const char *Routine, Expected<T> Outcome, T Otherwise = {}) {
  return statusOf(Routine, Outcome.takeError()) ? Otherwise : *Outcome;
}

} // namespace ferry::abi
