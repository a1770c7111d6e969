// This process's place among the ranks of its node.
#pragma once

#include <ferry/error.h>

#include <cstdint>

namespace ferry {

/// What the job's launcher says. The failure is ErrorKind::Absent if none has said anything.
Expected<uint64_t> localRank();

} // namespace ferry
