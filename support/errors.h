// Making, passing on and printing errors.
#pragma once

#include "support/format.h"

#include <ferry/error.h>

#include <string_view>

/// Returns the Error of \p Call, if there is one, from the enclosing function.
#define FERRY_TRY(Call)                                                                            \
  do {                                                                                             \
    if (::ferry::Error Failure_ = (Call)) [[unlikely]]                                             \
      return Failure_;                                                                             \
  } while (false)

namespace ferry {

template <typename... Ts>
[[gnu::cold]] Error failure(fmt::format_string<Ts...> Pattern, Ts &&...Values) {
  return {ErrorKind::Failed, ferry::format(Pattern, std::forward<Ts>(Values)...)};
}

/// Prints `ferry: TEXT` as one line, which other threads' lines cannot split.
void printLine(std::string_view Text);
void warn(std::string_view Message);
/// Prints the error and aborts. Of several threads that fail together, only the first prints. One
/// that another thread's exit has overtaken first gives that exit time to end the process.
[[noreturn]] void fatal(const Error &Failure);
void noteExitingThread();
/// Whether some thread is waiting like that, and so will never finish what it has begun.
bool isAnyThreadOvertaken();

/// For clean-up, where nobody can act on a failure. A driver that has shut down needs none.
void warnOnFailure(Error Result);

} // namespace ferry
