#pragma once

namespace ferry {

/// How much of a kernel's team variables the link moves to shared memory. The device runtime places
/// the others.
inline constexpr unsigned TeamVariableBytes = 32 * 1024;
/// With all else that the link puts there. It leaves room for the device runtime under the 48 KiB
/// that a kernel may declare.
inline constexpr unsigned MostSharedBytes = 33 * 1024;

} // namespace ferry
