// The program's own memory, pinned for a while. A driver pins a range once for all of its devices,
// so the locks are counted for the whole process. Any thread may call these.
#pragma once

#include "runtime/launch/device.h"

namespace ferry {

/// Gives the address at which the open device \p For reaches \p Host. A range may lie within one
/// that is locked already, which then stays locked for both.
Expected<void *> lockHost(Device &For, void *Host, size_t Bytes);
/// Ends one lock of the range that holds \p Host. Says whether the device's driver had one.
Expected<bool> unlockHost(Device &For, void *Host);

} // namespace ferry
