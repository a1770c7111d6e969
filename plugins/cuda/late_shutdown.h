// Keeping NVIDIA's driver alive until the program's own exit handlers have run.
#pragma once

namespace ferry::plugin::cuda {

/// The driver shuts down in an exit handler that it sets up when it starts, so ahead of every
/// static object that is older. This holds back the handlers of the library with \p Code until the
/// loader finalizes that library. Any thread may call it, any number of times.
void postponeExitHandlers(const void *Code);

} // namespace ferry::plugin::cuda
