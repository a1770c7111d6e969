// The calls that do not return. Each prints why, and stops the kernel.
#include "runtime/gpu/failure.h"

using ferry::device::fail;

#define FERRY_STOPS [[gnu::weak, gnu::noreturn]]

extern "C" {

/// What glibc's assert() calls.
FERRY_STOPS void __assert_fail(const char *Condition, const char *File, unsigned Line,
                               const char *Function) {
  fail("%s:%llu: %s: Assertion `%s' failed.\n", File, Line, Function, Condition);
}

FERRY_STOPS void abort() { fail("ferry: error: a kernel called abort\n"); }
FERRY_STOPS void exit(int Status) {
  fail("ferry: error: a kernel called exit(%lld); only the host can end the program in order\n",
       Status);
}
FERRY_STOPS void _Exit(int Status) { exit(Status); }

FERRY_STOPS void __cxa_pure_virtual() {
  fail("ferry: error: a kernel called a pure virtual function\n");
}
FERRY_STOPS void __cxa_deleted_virtual() {
  fail("ferry: error: a kernel called a deleted virtual function\n");
}

} // extern "C"

[[noreturn]] static void cannotThrow(const char *Exception, const char *What = "") {
  fail("ferry: error: a kernel cannot throw std::%s(%s)\n", Exception, What);
}

// What the headers of libstdc++ call from containers, <optional> and <functional>.
// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {

FERRY_STOPS void terminate() { fail("ferry: error: a kernel called std::terminate\n"); }
FERRY_STOPS void __glibcxx_assert_fail(const char *File, int Line, const char *Function,
                                       const char *Condition) {
  __assert_fail(Condition, File, Line, Function);
}

FERRY_STOPS void __throw_bad_alloc() { cannotThrow("bad_alloc"); }
FERRY_STOPS void __throw_bad_array_new_length() { cannotThrow("bad_array_new_length"); }
FERRY_STOPS void __throw_bad_function_call() { cannotThrow("bad_function_call"); }
FERRY_STOPS void __throw_domain_error(const char *What) { cannotThrow("domain_error", What); }
FERRY_STOPS void __throw_invalid_argument(const char *What) {
  cannotThrow("invalid_argument", What);
}
FERRY_STOPS void __throw_overflow_error(const char *What) { cannotThrow("overflow_error", What); }
FERRY_STOPS void __throw_runtime_error(const char *What) { cannotThrow("runtime_error", What); }
FERRY_STOPS void __throw_length_error(const char *What) { cannotThrow("length_error", What); }
FERRY_STOPS void __throw_logic_error(const char *What) { cannotThrow("logic_error", What); }
FERRY_STOPS void __throw_out_of_range(const char *What) { cannotThrow("out_of_range", What); }
FERRY_STOPS void __throw_out_of_range_fmt(const char *What, ...) { __throw_out_of_range(What); }

} // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
