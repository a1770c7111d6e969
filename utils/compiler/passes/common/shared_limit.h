#pragma once

namespace ferry {

/// How much of one function's team variables the optimizer may move to shared memory. It leaves
/// room under the 48 KiB that a kernel may declare; the device runtime places the other variables.
inline constexpr unsigned OptimizerSharedBytes = 32 * 1024;

} // namespace ferry
