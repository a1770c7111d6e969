#include "runtime/device/failure.h"

/// What glibc's assert() calls.
extern "C" [[noreturn]] void __assert_fail(const char *Condition, const char *File, unsigned Line,
                                           const char *Function) {
  ferry::device::fail("%s:%llu: %s: Assertion `%s' failed.\n", File, Line, Function, Condition);
}
