#include "plugins/cuda/pageable_copier.h"

#include <cstring>

namespace ferry::plugin::cuda {

PageableCopier::~PageableCopier() {
  for (Buffer &Each : Buffers) {
    if (Each.IsBusy)
      warnOnFailure(In.run([&] { return await(Each); }));
    if (Each.Idle)
      warnOnFailure(FERRY_CUDA_IN(In, cuEventDestroy, Each.Idle));
    if (Each.Memory)
      warnOnFailure(FERRY_CUDA_IN(In, cuMemFreeHost, Each.Memory));
  }
}

bool PageableCopier::suits(const void *Host, size_t Bytes) {
  // Without buffers, the driver still makes the copy.
  return IsOn && Bytes >= Buffers.size() * PartBytes && !In.knows(Host) && !prepare();
}

Error PageableCopier::prepare() {
  for (Buffer &Each : Buffers) {
    if (!Each.Memory)
      FERRY_TRY(FERRY_CUDA(In.Cuda, cuMemHostAlloc, &Each.Memory, PartBytes, 0));
    if (!Each.Idle)
      FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventCreate, &Each.Idle, CU_EVENT_DISABLE_TIMING));
  }
  return {};
}

Error PageableCopier::await(Buffer &Used) {
  return std::exchange(Used.IsBusy, false) ? FERRY_CUDA(In.Cuda, cuEventSynchronize, Used.Idle)
                                           : Error();
}

Error PageableCopier::markBusy(Buffer &Used) {
  FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventRecord, Used.Idle, Queue));
  Used.IsBusy = true;
  return {};
}

Error PageableCopier::toDevice(void *To, const void *From, size_t Bytes) {
  for (size_t Done = 0; Done < Bytes; Done += PartBytes) {
    const size_t Part = std::min(PartBytes, Bytes - Done);
    Buffer &Next = bufferFor(Done);
    FERRY_TRY(await(Next));
    std::memcpy(Next.Memory, static_cast<const std::byte *>(From) + Done, Part);
    FERRY_TRY(
        FERRY_CUDA(In.Cuda, cuMemcpyHtoDAsync, devicePointer(To) + Done, Next.Memory, Part, Queue));
    FERRY_TRY(markBusy(Next));
  }
  return {};
}

Error PageableCopier::toHost(void *To, const void *From, size_t Bytes) {
  const auto Ask = [&](size_t Offset) -> Error {
    if (Offset >= Bytes)
      return {};
    FERRY_TRY(FERRY_CUDA(In.Cuda, cuMemcpyDtoHAsync, bufferFor(Offset).Memory,
                         devicePointer(From) + Offset, std::min(PartBytes, Bytes - Offset), Queue));
    return markBusy(bufferFor(Offset));
  };
  FERRY_TRY(Ask(0));
  for (size_t Done = 0; Done < Bytes; Done += PartBytes) {
    FERRY_TRY(Ask(Done + PartBytes));
    FERRY_TRY(await(bufferFor(Done)));
    std::memcpy(static_cast<std::byte *>(To) + Done, bufferFor(Done).Memory,
                std::min(PartBytes, Bytes - Done));
  }
  return {};
}

} // namespace ferry::plugin::cuda
