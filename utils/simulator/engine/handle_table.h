#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <unordered_map>

namespace ferry::sim {

/// Handles are numbers that are never reused, and that differ between kinds of object.
template <typename Handle, typename Object, uint64_t Kind> class HandleTable {
public:
  Handle add(std::shared_ptr<Object> New) {
    Next += Step;
    Live.emplace(Next, std::move(New));
    return std::bit_cast<Handle>(Next);
  }
  std::shared_ptr<Object> find(Handle H) const {
    auto Found = Live.find(std::bit_cast<uint64_t>(H));
    return Found == Live.end() ? nullptr : Found->second;
  }
  void remove(Handle H) { Live.erase(std::bit_cast<uint64_t>(H)); }
  void clear() { Live.clear(); }
  bool wasIssued(Handle H) const {
    auto Number = std::bit_cast<uint64_t>(H);
    return Number > First && Number <= Next && Number % Step == 0;
  }
  const std::unordered_map<uint64_t, std::shared_ptr<Object>> &all() const { return Live; }

private:
  static constexpr uint64_t First = (0xc0 + Kind) << 48, Step = 16;
  uint64_t Next = First;
  std::unordered_map<uint64_t, std::shared_ptr<Object>> Live;
};

} // namespace ferry::sim
