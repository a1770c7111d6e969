#pragma once

namespace ferry::cache {

/// How a thread came by what it asked the cache for.
enum class Origin { Made, Disk, OtherThread };

} // namespace ferry::cache
