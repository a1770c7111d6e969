#include "utils/simulator/engine/places.h"

#include <mutex>
#include <unordered_map>
#include <vector>

namespace ferry::sim {
namespace {

std::mutex Mutex;
std::unordered_map<std::string, uint32_t> Numbers;
std::vector<const std::string *> Texts;

} // namespace

uint32_t numberPlace(const std::string &Text) {
  std::scoped_lock Lock(Mutex);
  auto [Entry, IsNew] = Numbers.try_emplace(Text, Texts.size() + 1);
  if (IsNew)
    Texts.push_back(&Entry->first);
  return Entry->second;
}

std::string describePlace(uint32_t Number) {
  std::scoped_lock Lock(Mutex);
  return Number ? *Texts[Number - 1] : "an unknown place";
}

} // namespace ferry::sim
