// A CUDA stream, and tickets on top of it.
#pragma once

#include "plugins/cuda/cuda_api.h"

#include <ferry/plugin.h>

namespace ferry::plugin::cuda {

/// See PageableCopier for \p StagesLargeCopies.
Expected<std::unique_ptr<Stream>> makeStream(const Context &In, bool StagesLargeCopies);
Expected<std::unique_ptr<ForeignStream>> makeForeignStream(const Context &In);

} // namespace ferry::plugin::cuda
