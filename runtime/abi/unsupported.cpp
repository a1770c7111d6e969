// The rest of LLVM 22's exports. A program that names one still loads, and is told if it calls it.
#include "runtime/abi/host_abi.h"
#include "support/errors.h"

namespace ferry::abi {
namespace {

constexpr const char *Interop = "belongs to OpenMP's interop, which Ferry does not provide; use "
                                "use_device_ptr around the library call instead";
constexpr const char *OnlyLlvm =
    "is an extension that Ferry does not provide; run this program on LLVM's libomptarget";

} // namespace

#define FERRY_REFUSE(Symbol, Why)                                                                  \
  FERRY_EXPORT void Symbol() { fatal(failure("{} {}", #Symbol, Why)); }

FERRY_REFUSE(__tgt_interop_init, Interop)
FERRY_REFUSE(__tgt_interop_use, Interop)
FERRY_REFUSE(__tgt_interop_destroy, Interop)
FERRY_REFUSE(__tgt_interop_get, Interop)
FERRY_REFUSE(__tgt_interop_use60, Interop)
FERRY_REFUSE(__tgt_interop_release, Interop)
FERRY_REFUSE(ompx_interop_add_completion_callback, Interop)
FERRY_REFUSE(omp_get_interop_int, Interop)
FERRY_REFUSE(omp_get_interop_ptr, Interop)
FERRY_REFUSE(omp_get_interop_str, Interop)
FERRY_REFUSE(omp_get_interop_name, Interop)
FERRY_REFUSE(omp_get_interop_type_desc, Interop)

FERRY_REFUSE(__tgt_activate_record_replay, OnlyLlvm)
FERRY_REFUSE(__tgt_target_kernel_replay, OnlyLlvm)
FERRY_REFUSE(__llvmPushCallConfiguration, OnlyLlvm)
FERRY_REFUSE(__llvmPopCallConfiguration, OnlyLlvm)
FERRY_REFUSE(llvmLaunchKernel, OnlyLlvm)

/// Newer libomp calls this at every taskwait and barrier, to drain interop objects. Ferry makes
/// none, so there is nothing to wait for.
FERRY_EXPORT void __tgt_target_sync() {}

} // namespace ferry::abi
