// The C library of a GPU whose driver has none. It rests on what the plugin puts in the table of
// ferry/device_services.h. A program's own definition of any of these functions wins.
#pragma once

#include <stdarg.h>
#include <stddef.h>

extern "C" {

/// Returns null if the heap is full, or the host gave none.
void *malloc(size_t Bytes);
void free(void *Block);

/// Returns the number of arguments, as CUDA's does, or -1 if the host takes no output.
int vprintf(const char *Format, va_list Arguments);

} // extern "C"
