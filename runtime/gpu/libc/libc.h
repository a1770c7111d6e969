// The C library of kernels. Its definitions are weak, so that a program's own win.
#pragma once

#include <stdarg.h>
#include <stddef.h>

// NVIDIA's driver owns the plain names. The wrappers' compiler plugin renames a program's likewise.
#ifdef __NVPTX__
#define FERRY_HEAP_NAME(Name) asm("__ferry_" #Name)
#else
#define FERRY_HEAP_NAME(Name)
#endif

extern "C" {

/// These return null if the heap is full, or the host gave none.
void *malloc(size_t Bytes) FERRY_HEAP_NAME(malloc);
void *aligned_alloc(size_t Alignment, size_t Bytes);
void free(void *Block) FERRY_HEAP_NAME(free);

/// Returns the number of arguments, or a negative one if the host takes no output. On NVIDIA GPUs
/// it is the driver's.
int vprintf(const char *Format, va_list Arguments);

} // extern "C"
