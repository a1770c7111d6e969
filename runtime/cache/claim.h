// Lets processes that miss together make an entry once. A claim is advice: if two processes both
// think that they hold it, both make the same entry. It takes no file lock, which cluster file
// systems may lack, and which a stopped process would hold for good.
#pragma once

#include "runtime/cache/folder.h"

#include <condition_variable>
#include <mutex>
#include <pthread.h>

namespace ferry::cache {

/// A file that names its holder, and that a thread touches for as long as the holder runs.
/// Ownership: borrows its Folder.
class Claim {
public:
  Claim(const Folder &In, std::string_view Key) : In(In), Name(fileName(FileKind::Claim, Key)) {}
  Claim(const Claim &) = delete;
  ~Claim();

  /// Returns when this process holds the claim, when a holder has given it up, or when the folder
  /// turns out to allow none. A holder that has ended, or is silent for some seconds, loses it.
  void takeOrAwait();

private:
  /// Says whether the holder gave it up. Otherwise it is now free to be taken.
  bool awaitHolder() const;
  void removeIfStill(const Descriptor &Known) const;
  void showLife();

  const Folder &In;
  const std::string Name;
  Descriptor Held;

  std::optional<pthread_t> Heart;
  std::mutex Mutex;
  std::condition_variable Ending;
  bool IsEnding = false;
};

} // namespace ferry::cache
