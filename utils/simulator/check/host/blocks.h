// The mappings and allocations of a program, and those that it has lately given up. Thread-safe.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace ferry::checker {

struct DeviceBlock {
  int Device;
  /// Host is 0 unless it is a mapping.
  uint64_t Address, Host, Bytes;
  /// A place is empty without -g.
  std::string Name, MadeAt;
  /// Set once it is unmapped or freed.
  std::optional<std::string> EndedAt = {};
  /// The host has had these data, so it may expect what kernels make of them.
  bool WasCopiedIn = false;

  bool isMapping() const { return Host; }
  bool contains(uint64_t Start, uint64_t Length) const {
    return Start - Address < Bytes && Length <= Bytes - (Start - Address);
  }
  /// Such as "'a' (40 bytes, mapped at app.c:3)".
  std::string describe() const;
};

class Blocks {
public:
  void add(DeviceBlock New);
  /// Gives the block as it was, if one was live at \p Address.
  std::optional<DeviceBlock> end(uint64_t Address, std::string Place);
  void noteCopyIn(uint64_t Address);

  /// The block that \p Address is in or next to, live or not.
  std::optional<DeviceBlock> near(uint64_t Address);
  /// A live mapping whose host data \p Address is in.
  std::optional<DeviceBlock> mappingOfHost(uint64_t Address);
  std::vector<DeviceBlock> live();

private:
  DeviceBlock *findNear(uint64_t Address);

  std::mutex Mutex;
  std::map<uint64_t, DeviceBlock> ByAddress;
  std::deque<uint64_t> Ended;
};

} // namespace ferry::checker
