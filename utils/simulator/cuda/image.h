#pragma once

#include "utils/simulator/cuda/cubin.h"
#include "utils/simulator/cuda/device.h"

namespace ferry::sim::cuda {

/// Reads what a client passed as a module, whose length is unknown, and returns the cubin in it
/// that suits a device of architecture \p Sm. Refuses as a driver would. Needs no lock.
Cubin readImage(const void *Image, uint32_t Sm, const Profile &Traits);

/// A cubin with the symbols and data of \p Text, and with its embedded IR. Refuses as a driver's
/// compiler would. Needs no lock.
std::vector<std::byte> compilePtx(std::string_view Text, uint32_t Sm, const Profile &Traits);

} // namespace ferry::sim::cuda
