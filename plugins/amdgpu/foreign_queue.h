// An HSA queue that the program fills itself.
#pragma once

#include "plugins/amdgpu/queue.h"

namespace ferry::plugin::amdgpu {

/// It lies outside the pool and its cap: the program's barriers must hold up no stream.
Expected<std::unique_ptr<ForeignStream>> makeForeignQueue(const Agent &Gpu, Faults &Log);
Queue &ringOf(ForeignStream &Made);

} // namespace ferry::plugin::amdgpu
