// Every function of the real library, for a stand-in's own definition to replace. So a program that
// merely names one still starts.
#include "support/format.h"

#include <atomic>
#include <cstdio>

namespace {

int refuse(std::string_view Name, std::atomic<bool> &HasSaid) {
  // Each object that nvcc has compiled calls these when it is loaded. Its launches are refused.
  if (Name.starts_with("__cudaRegister") || Name.starts_with("__cudaUnregister") ||
      Name.ends_with("CallConfiguration"))
    return 0;
  const bool IsLaunch = Name.find("Kernel") != std::string_view::npos;
  if (!HasSaid.exchange(true))
    std::fputs(
        ferry::format("ferry-sim: error: {}: the simulator's stand-in for {} {}, and returns "
                      "\"not supported\"; leave the call out under --simulate\n",
                      Name, FERRY_LIBRARY,
                      IsLaunch ? "runs no kernels that are written in CUDA" : "lacks this function")
            .c_str(),
        stderr);
  return FERRY_REFUSAL;
}

} // namespace

#define FERRY_MISSING(Name)                                                                        \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int Name() {                                \
    static std::atomic<bool> HasSaid;                                                              \
    return refuse(#Name, HasSaid);                                                                 \
  }
#include "functions.inc"
