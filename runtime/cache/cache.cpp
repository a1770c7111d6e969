#include "runtime/cache/cache.h"

#include "runtime/cache/claim.h"
#include "support/errors.h"

#include <atomic>
#include <map>
#include <mutex>

namespace ferry::cache {
namespace {

struct Making {
  std::once_flag Once;
  Expected<Blob> Result = Blob();
};

std::shared_ptr<Making> makingOf(const std::string &Key) {
  struct Table {
    std::mutex Mutex;
    std::map<std::string, std::weak_ptr<Making>> ByKey;
  };
  // Never destroyed, since exit handlers offload too.
  static auto *Live = new Table;
  std::scoped_lock Lock(Live->Mutex);
  std::erase_if(Live->ByKey, [](const auto &Each) { return Each.second.expired(); });
  std::shared_ptr<Making> Found = Live->ByKey[Key].lock();
  if (!Found)
    Live->ByKey[Key] = Found = std::make_shared<Making>();
  return Found;
}

void warnOnce(const std::string &Trouble) {
  static std::atomic<bool> Warned{false};
  if (!Warned.exchange(true))
    warn(Trouble + "; runs will start more slowly until that is mended, or FERRY_CACHE_DIR names "
                   "another folder");
}

std::optional<Folder> openOrWarn(const CacheSettings &Chosen) {
  if (Chosen.Bytes == 0)
    return std::nullopt;
  if (Chosen.Folder.empty()) {
    warnOnce("there is no cache, since HOME is not set");
    return std::nullopt;
  }
  Expected<Folder> Opened = Folder::open(Chosen.Folder, /*Make=*/true);
  if (Opened)
    return std::move(*Opened);
  warnOnce(format("not using the cache in '{}': {}", Chosen.Folder, Opened.error().message()));
  return std::nullopt;
}

Expected<Blob> throughDisk(const CacheSettings &Chosen, const std::string &Key,
                           const std::function<Expected<Blob>()> &Make) {
  const std::optional<Folder> Disk = openOrWarn(Chosen);
  if (!Disk)
    return Make();
  if (std::optional<Blob> Found = Disk->find(Key))
    return std::move(*Found);
  Claim Turn(*Disk, Key);
  Turn.takeOrAwait();
  if (std::optional<Blob> Found = Disk->find(Key))
    return std::move(*Found);

  // If a holder gave up without an entry, its waiters all come here together, not one by one.
  Expected<Blob> Made = Make();
  if (Made)
    if (Error Failure = Disk->store(Key, *Made, Chosen.Bytes))
      warnOnce(format("cannot write to the cache in '{}': {}", Chosen.Folder, Failure.message()));
  return Made;
}

} // namespace

Expected<Product> findOrMake(const CacheSettings &Chosen, const std::string &Key,
                             const std::function<Expected<Blob>()> &Make) {
  const std::shared_ptr<Making> Shared = makingOf(Key);
  Origin From = Origin::OtherThread;
  std::call_once(Shared->Once, [&] {
    From = Origin::Disk;
    Shared->Result = throughDisk(Chosen, Key, [&] {
      From = Origin::Made;
      return Make();
    });
  });
  if (!Shared->Result)
    return Shared->Result.error().copy();
  return Product{{Shared, &*Shared->Result}, From};
}

} // namespace ferry::cache
