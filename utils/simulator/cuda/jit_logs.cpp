#include "utils/simulator/cuda/jit_logs.h"

#include "utils/simulator/cuda/errors.h"

#include <algorithm>

namespace ferry::sim::cuda {

JitLogs::JitLogs(unsigned Count, CUjit_option *Given, void **Values) : Values(Values) {
  require(!Count || (Given && Values), "the options are null");
  Options = {Given, Count};
  for (CUjit_option Option : Options)
    require(Option < CU_JIT_NUM_OPTIONS, "there is no such option");
}

void **JitLogs::slot(CUjit_option Wanted) const {
  auto Found = std::ranges::find(Options, Wanted);
  return Found == Options.end() ? nullptr : &Values[Found - Options.begin()];
}

void JitLogs::write(std::string_view Errors) const {
  auto Write = [](void **Buffer, void **Size, std::string_view Text) {
    auto Capacity = Size ? static_cast<unsigned>(reinterpret_cast<uintptr_t>(*Size)) : 0;
    if (!Buffer || !*Buffer || !Capacity)
      return;
    size_t Length = Text.copy(static_cast<char *>(*Buffer), Capacity - 1);
    static_cast<char *>(*Buffer)[Length] = '\0';
    *Size = reinterpret_cast<void *>(Length);
  };
  Write(slot(CU_JIT_INFO_LOG_BUFFER), slot(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES), "");
  Write(slot(CU_JIT_ERROR_LOG_BUFFER), slot(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES), Errors);
}

} // namespace ferry::sim::cuda
