// The usual reasons why a program does not build for a GPU, or does not run there on Ferry.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ferry::cli {

/// Each names a cause and its remedy. \p CudaDriver is as cuDriverGetVersion gives it, or zero.
std::vector<std::string> findTrouble(uint32_t CudaDriver);

} // namespace ferry::cli
