// A lock is a word that is zero while nobody holds it.
#pragma once

#include "runtime/gpu/atomic.h"
#include "runtime/gpu/gpu.h"

namespace ferry::device {

inline bool tryLock(uint32_t &Lock) {
  if (!relaxed::setIfZero(Lock, 1))
    return false;
  gpu::fence(gpu::Scope::Device);
  return true;
}

inline void unlock(uint32_t &Lock) {
  gpu::fence(gpu::Scope::Device);
  relaxed::store(Lock, 0);
}

} // namespace ferry::device
