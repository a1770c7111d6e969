// The rest of LLVM 22's exports. A program that names one still loads, and is told if it calls it.
#include "runtime/abi/host_abi.h"
#include "support/errors.h"

namespace ferry::abi {
namespace {

constexpr const char *OnlyLlvm =
    "is an extension that Ferry does not provide; run this program on LLVM's libomptarget";

} // namespace

#define FERRY_REFUSE(Symbol, Why)                                                                  \
  FERRY_EXPORT void Symbol() { fatal(failure("{} {}", #Symbol, Why)); }

FERRY_REFUSE(__tgt_activate_record_replay, OnlyLlvm)
FERRY_REFUSE(__tgt_target_kernel_replay, OnlyLlvm)
FERRY_REFUSE(__llvmPushCallConfiguration, OnlyLlvm)
FERRY_REFUSE(__llvmPopCallConfiguration, OnlyLlvm)
FERRY_REFUSE(llvmLaunchKernel, OnlyLlvm)

} // namespace ferry::abi
