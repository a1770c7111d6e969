// LLVM's record and replay. A program that names them still loads, and is told if it calls one.
#include "runtime/abi/host_abi.h"
#include "support/errors.h"

namespace ferry::abi {
namespace {

[[noreturn]] void refuse(const char *Routine) {
  fatal(failure("{} belongs to LLVM's record and replay, which Ferry does not provide; use "
                "`ferry run --record DIR` instead",
                Routine));
}

} // namespace

FERRY_EXPORT void __tgt_activate_record_replay() { refuse(__func__); }
FERRY_EXPORT void __tgt_target_kernel_replay() { refuse(__func__); }

} // namespace ferry::abi
