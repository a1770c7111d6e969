// Ferry's versions of the libomp functions through which compilers run nowait constructs.
#pragma once

#include <ferry/error.h>

namespace ferry::abi {

/// Has the binary that holds \p Inside call them. That takes its deferred constructs away from
/// libomp's hidden helper threads, whichever compiler command built it.
Error takeOverTasks(const void *Inside);

} // namespace ferry::abi
