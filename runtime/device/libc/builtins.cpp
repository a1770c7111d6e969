// Functions that clang calls by name in AMD code, where for NVIDIA it emits instructions.
#include "runtime/device/failure.h"

// The back end expands each built-in in place, so none of these calls itself.
#define FERRY_BUILTIN [[gnu::weak, gnu::always_inline]]

extern "C" {

FERRY_BUILTIN void *memcpy(void *To, const void *From, size_t Bytes) {
  return __builtin_memcpy(To, From, Bytes);
}
FERRY_BUILTIN void *memmove(void *To, const void *From, size_t Bytes) {
  return __builtin_memmove(To, From, Bytes);
}
FERRY_BUILTIN void *memset(void *To, int Byte, size_t Bytes) {
  return __builtin_memset(To, Byte, Bytes);
}

FERRY_BUILTIN int abs(int Value) { return Value < 0 ? -Value : Value; }
FERRY_BUILTIN long labs(long Value) { return Value < 0 ? -Value : Value; }
FERRY_BUILTIN long long llabs(long long Value) { return Value < 0 ? -Value : Value; }

[[gnu::weak]] void __cxa_pure_virtual() {
  ferry::device::fail("ferry: error: a kernel called a pure virtual function\n");
}

} // extern "C"
