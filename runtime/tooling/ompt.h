// OMPT's target callbacks. libomp finds the tool and keeps its callbacks; Ferry calls them.
#pragma once

#include <atomic>

namespace ferry::ompt {

inline constinit std::atomic<bool> IsConnected{false};
void connectNow(const std::atomic<int> &DeviceCount);

/// Call it before a device is used. Any earlier, libomp may itself be counting devices for a tool
/// that it has yet to start. \p DeviceCount lasts as long as the process.
inline void connect(const std::atomic<int> &DeviceCount) {
  if (!IsConnected.load(std::memory_order_acquire)) [[unlikely]]
    connectNow(DeviceCount);
}

} // namespace ferry::ompt
