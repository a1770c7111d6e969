// The rest of LLVM 22's exports. A program that names one still loads, and is told if it calls it.
#include "runtime/abi/host_abi.h"
#include "support/errors.h"

namespace ferry::abi {
namespace {

constexpr const char *OlderCompiler =
    "is not called by clang 22; rebuild the program with ferry-cc or clang 22";
constexpr const char *Interop = "belongs to OpenMP's interop, which Ferry does not provide; use "
                                "use_device_ptr around the library call instead";
constexpr const char *Pinning = "pins existing memory, which Ferry does not do; allocate with "
                                "llvm_omp_target_alloc_host instead";
constexpr const char *Diagnostics =
    "is LLVM's own diagnostic, which Ferry does not provide; use FERRY_LOG=on or `ferry info`";
constexpr const char *OnlyLlvm =
    "is an extension that Ferry does not provide; run this program on LLVM's libomptarget";

} // namespace

#define FERRY_REFUSE(Symbol, Why)                                                                  \
  FERRY_EXPORT void Symbol() { fatal(failure("{} {}", #Symbol, Why)); }

FERRY_REFUSE(__tgt_register_requires, OlderCompiler)
FERRY_REFUSE(__kmpc_push_target_tripcount, OlderCompiler)
FERRY_REFUSE(__kmpc_push_target_tripcount_mapper, OlderCompiler)
FERRY_REFUSE(__tgt_target_data_begin, OlderCompiler)
FERRY_REFUSE(__tgt_target_data_begin_nowait, OlderCompiler)
FERRY_REFUSE(__tgt_target_data_end, OlderCompiler)
FERRY_REFUSE(__tgt_target_data_end_nowait, OlderCompiler)
FERRY_REFUSE(__tgt_target_data_update, OlderCompiler)
FERRY_REFUSE(__tgt_target_data_update_nowait, OlderCompiler)
FERRY_REFUSE(__tgt_target, OlderCompiler)
FERRY_REFUSE(__tgt_target_mapper, OlderCompiler)
FERRY_REFUSE(__tgt_target_nowait, OlderCompiler)
FERRY_REFUSE(__tgt_target_nowait_mapper, OlderCompiler)
FERRY_REFUSE(__tgt_target_teams, OlderCompiler)
FERRY_REFUSE(__tgt_target_teams_mapper, OlderCompiler)
FERRY_REFUSE(__tgt_target_teams_nowait, OlderCompiler)
FERRY_REFUSE(__tgt_target_teams_nowait_mapper, OlderCompiler)
FERRY_REFUSE(__tgt_target_kernel_nowait, OlderCompiler)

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

FERRY_REFUSE(llvm_omp_target_lock_mem, Pinning)
FERRY_REFUSE(llvm_omp_target_unlock_mem, Pinning)

FERRY_REFUSE(__tgt_set_info_flag, Diagnostics)
FERRY_REFUSE(__tgt_print_device_info, Diagnostics)
FERRY_REFUSE(ompx_dump_mapping_tables, Diagnostics)

FERRY_REFUSE(__tgt_activate_record_replay, OnlyLlvm)
FERRY_REFUSE(__tgt_target_kernel_replay, OnlyLlvm)
FERRY_REFUSE(__llvmPushCallConfiguration, OnlyLlvm)
FERRY_REFUSE(__llvmPopCallConfiguration, OnlyLlvm)
FERRY_REFUSE(llvmLaunchKernel, OnlyLlvm)

/// Newer libomp calls this at every taskwait and barrier, to drain interop objects. Ferry makes
/// none, so there is nothing to wait for.
FERRY_EXPORT void __tgt_target_sync() {}

} // namespace ferry::abi
