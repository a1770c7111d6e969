#include "plugins/cuda/cuda_assembler.h"

#include "support/parse.h"

#include <algorithm>
#include <array>

namespace ferry::plugin::cuda {

Expected<std::vector<std::byte>> assemble(const Context &In, const std::string &Ptx) {
  const Api &Cuda = In.Cuda;
  // The driver writes to all three for as long as the link lasts.
  std::array<char, 2048> Log{};
  std::array Options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void *, 2> Values{Log.data(), reinterpret_cast<void *>(Log.size() - 1)};

  std::vector<std::byte> Cubin;
  Error Failure = In.run([&]() -> Error {
    CUlinkState Link = nullptr;
    FERRY_TRY(FERRY_CUDA(Cuda, cuLinkCreate, Options.size(), Options.data(), Values.data(), &Link));
    void *Start = nullptr;
    size_t Bytes = 0;
    Error Result =
        FERRY_CUDA(Cuda, cuLinkAddData, Link, CU_JIT_INPUT_PTX, const_cast<char *>(Ptx.c_str()),
                   Ptx.size() + 1, "device code", 0, nullptr, nullptr);
    if (!Result)
      Result = FERRY_CUDA(Cuda, cuLinkComplete, Link, &Start, &Bytes);
    if (!Result)
      Cubin.assign(static_cast<std::byte *>(Start), static_cast<std::byte *>(Start) + Bytes);
    warnOnFailure(FERRY_CUDA(Cuda, cuLinkDestroy, Link));
    return Result;
  });
  if (!Failure)
    return Cubin;
  std::string Said(trim(Log.data()));
  std::ranges::replace(Said, '\n', ' ');
  return Said.empty() ? std::move(Failure) : std::move(Failure).context(Said);
}

} // namespace ferry::plugin::cuda
