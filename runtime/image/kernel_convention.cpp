#include "runtime/image/kernel_convention.h"

#include "support/errors.h"

#include <algorithm>

namespace ferry {

Expected<abi::KernelEnvironment> readKernelEnvironment(ByteSpan Bytes) {
  abi::KernelEnvironment Read{};
  if (Bytes.size() != sizeof Read && Bytes.size() != ShortEnvironmentBytes)
    return failure(
        "its kernel environment has {} bytes, which no compiler that Ferry knows writes; "
        "build the program with ferry-cc",
        Bytes.size());
  std::memcpy(&Read, Bytes.data(),
              Bytes.size() == sizeof Read ? sizeof Read
                                          : offsetof(abi::KernelEnvironment, ReductionRecords));
  return Read;
}

std::span<void *const> putEnvironmentLast(std::vector<void *> &Parameters, bool IsForHost) {
  std::ranges::rotate(Parameters, Parameters.begin() + 1);
  if (!IsForHost)
    return Parameters;
  const size_t Count = Parameters.size();
  Parameters.resize(2 * Count + 1);
  for (size_t Index = 0; Index < Count; ++Index)
    Parameters[Count + Index] = static_cast<void *>(&Parameters[Index]);
  Parameters.back() = static_cast<void *>(&Parameters[Count]);
  return std::span(Parameters).last(1);
}

} // namespace ferry
