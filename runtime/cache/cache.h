// Makes a thing once among a process's threads, and once among a user's processes.
#pragma once

#include "runtime/cache/origin.h"
#include "support/files.h"
#include "support/settings.h"

#include <functional>

namespace ferry::cache {

struct Product {
  /// Threads that ask for the same key get these very bytes, for as long as one keeps them.
  std::shared_ptr<const Blob> Bytes;
  Origin From;
};

/// \p Key is one line of text with everything that \p Make's result depends on. Only Make's own
/// failures come back, and none is remembered; trouble with the folder is one warning a process.
/// Threads: any. Only those that want the same key wait for Make.
Expected<Product> findOrMake(const CacheSettings &Chosen, const std::string &Key,
                             const std::function<Expected<Blob>()> &Make);

} // namespace ferry::cache
