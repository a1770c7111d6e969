// For AMD GPUs, clang includes <stdint.h> before a C file's first line, and needs nothing of it.
// The C library would then ignore the file's own `#define _GNU_SOURCE`. So the wrappers define that
// header's guard, and include this file after clang's.
#pragma clang system_header
#undef __CLANG_STDINT_H
