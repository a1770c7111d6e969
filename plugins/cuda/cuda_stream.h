// A CUDA stream, and tickets on top of it.
#pragma once

#include "plugins/cuda/cuda_api.h"

#include <ferry/plugin.h>

namespace ferry::plugin::cuda {

Expected<std::unique_ptr<Stream>> makeStream(const Context &In);
Expected<std::unique_ptr<ForeignStream>> makeForeignStream(const Context &In);

} // namespace ferry::plugin::cuda
