// The program's memory that Ferry has locked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

namespace ferry::plugin::amdgpu {

/// Threads: any.
class PinnedRanges {
public:
  void add(const void *Host, size_t Bytes, void *OnGpu) {
    std::scoped_lock Lock(Mutex);
    ByHost[Host] = {Bytes, static_cast<std::byte *>(OnGpu)};
  }

  void remove(const void *Host) {
    std::scoped_lock Lock(Mutex);
    ByHost.erase(Host);
  }

  /// Where GPUs see the range, or null if it is not within one of these.
  void *find(const void *Host, size_t Bytes) {
    std::scoped_lock Lock(Mutex);
    auto After = ByHost.upper_bound(Host);
    if (After == ByHost.begin())
      return nullptr;
    const auto &[Base, Found] = *std::prev(After);
    size_t Offset = reinterpret_cast<uintptr_t>(Host) - reinterpret_cast<uintptr_t>(Base);
    return Offset <= Found.Bytes && Bytes <= Found.Bytes - Offset ? Found.OnGpu + Offset : nullptr;
  }

private:
  struct Range {
    size_t Bytes;
    std::byte *OnGpu;
  };
  std::mutex Mutex;
  std::map<const void *, Range> ByHost;
};

} // namespace ferry::plugin::amdgpu
