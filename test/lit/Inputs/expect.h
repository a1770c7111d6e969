// What the self-checking programs share, in C and C++.
#pragma once

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/// Ends the program unless the two integers are equal. The rest is a printf format, with its
/// arguments, that says which case this is. Any host thread may use it.
#define EXPECT_EQ(Actual, Expected, ...)                                                           \
  expectEqual((long long)(Actual), (long long)(Expected), #Actual, __FILE_NAME__, __LINE__,        \
              __VA_ARGS__)
#define EXPECT(Condition, ...) EXPECT_EQ(!!(Condition), 1, __VA_ARGS__)

/// A test that depends on it is compiled with `-DWARP_SIZE=%warp-size`.
#ifndef WARP_SIZE
#define WARP_SIZE 32
#endif

/// A `target update` that only the wrappers' front end accepts, and so not clang-tidy.
#ifdef __clang_analyzer__
#define UPDATE(...)
#else
#define UPDATE(...) PRAGMA(omp target update __VA_ARGS__)
#endif
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

#define COUNT_OF(Array) ((int)(sizeof(Array) / sizeof((Array)[0])))

__attribute__((format(printf, 6, 7))) static inline void
expectEqual(long long Actual, long long Expected, const char *What, const char *File, int Line,
            const char *Format, ...) {
  if (Actual == Expected)
    return;
  char Case[256];
  va_list Arguments;
  va_start(Arguments, Format);
  vsnprintf(Case, sizeof(Case), Format, Arguments);
  va_end(Arguments);
  fprintf(stderr, "%s:%d: wrong result: %s is %lld, not %lld (%s)\n", File, Line, What, Actual,
          Expected, Case);
  _Exit(1);
}

#pragma omp begin declare target
enum Processor { HostFallback, HostDevice, Gpu };

static inline enum Processor currentProcessor(void) {
#if defined(__NVPTX__) || defined(__AMDGCN__)
  return Gpu;
#else
  return omp_is_initial_device() ? HostFallback : HostDevice;
#endif
}

/// It changes nothing, but a kernel that calls it outside its regions is not lowered.
static inline void stayGeneric(void) { omp_set_num_threads(omp_get_max_threads()); }

/// Returns its argument. The optimizer cannot tell, nor what becomes of the pointer.
__attribute__((optnone, noinline, unused)) static void *escape(void *Pointer) { return Pointer; }
#pragma omp end declare target

/// Whether the default device is a GPU. Ends the program if regions do not leave the host.
static inline int targetIsGpu(void) {
  enum Processor Where = HostFallback;
#pragma omp target map(from : Where)
  Where = currentProcessor();
  EXPECT(Where != HostFallback, "a region ran on the host");
  return Where == Gpu;
}
