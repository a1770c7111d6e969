// The compiler inside NVIDIA's driver.
#pragma once

#include "plugins/cuda/cuda_api.h"

#include <vector>

namespace ferry::plugin::cuda {

/// The linked cubin of \p Ptx, for the GPU of \p In. It loads nothing.
Expected<std::vector<std::byte>> assemble(const Context &In, const std::string &Ptx);

} // namespace ferry::plugin::cuda
