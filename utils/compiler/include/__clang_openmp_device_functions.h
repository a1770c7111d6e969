// Clang puts the header of this name before the first line of GPU code. This one takes from it only
// the declarations of the vendor's math library, and leaves out
// - the system's headers, after which a source's own `#define _GNU_SOURCE` would do nothing;
// - its definitions of `new` and `delete`, which would clash with a program's own.
#pragma once

// The checked variants of the C library's functions do not exist on a GPU.
#undef _FORTIFY_SOURCE

#ifdef __cplusplus
extern "C" {
#endif

#pragma push_macro("__cplusplus")
#pragma push_macro("__CLANG_STDINT_H")
#pragma push_macro("_Bool")
#ifdef __cplusplus
#define _Bool bool
#endif
#undef __cplusplus
#define __CLANG_STDINT_H
#include_next <__clang_openmp_device_functions.h>
#pragma pop_macro("_Bool")
#pragma pop_macro("__CLANG_STDINT_H")
#pragma pop_macro("__cplusplus")

#ifdef __cplusplus
}
#endif
