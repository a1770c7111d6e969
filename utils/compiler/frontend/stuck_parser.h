// Clang 22 knows the names of some OpenMP 6.0 clauses that it cannot parse, such as `safesync`. It
// reports such a clause, stays where it is, and never ends.
#pragma once

#include <clang/Basic/Diagnostic.h>

namespace ferry::frontend {

/// Ends the compiler when it reports the same unexpected clause a second time.
void stopStuckParser(clang::DiagnosticsEngine &Diagnostics);

} // namespace ferry::frontend
