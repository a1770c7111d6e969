#include "utils/simulator/common/tool.h"

#include <atomic>
#include <mutex>

namespace ferry::sim {
namespace {

std::atomic<Tool *> Registered{nullptr};
std::mutex MemoriesMutex;
auto &Memories = *new std::vector<CheckedMemory *>;

} // namespace

std::string describeOffset(int64_t Offset, uint64_t Bytes, const std::string &Noun) {
  if (Offset < 0)
    return std::to_string(-Offset) + " bytes before " + Noun;
  if (static_cast<uint64_t>(Offset) < Bytes)
    return "byte " + std::to_string(Offset) + " of " + Noun;
  return std::to_string(Offset - Bytes) + " bytes past the end of " + Noun;
}

void registerTool(Tool &Lasting) { Registered = &Lasting; }
Tool *tool() { return Registered; }

void registerMemory(CheckedMemory &Lasting) {
  std::scoped_lock Lock(MemoriesMutex);
  Memories.push_back(&Lasting);
}

std::vector<CheckedMemory *> checkedMemories() {
  std::scoped_lock Lock(MemoriesMutex);
  return Memories;
}

} // namespace ferry::sim
