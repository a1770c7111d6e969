// Output. Each call is one call of vprintf, so its text is never split. A kernel has one channel,
// the host's standard output, and both streams lead to it.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/libc/libc.h"

using namespace ferry;

namespace {

constexpr int EndOfFile = -1;

/// Only their addresses matter.
constexpr char Streams[2] = {};

void requireStandard(const void *Stream) {
  if (Stream != &Streams[0] && Stream != &Streams[1])
    device::fail("ferry: error: a kernel writes to the stream 0x%llx; it has only its own stdout "
                 "and stderr\n",
                 Stream);
}

/// \p Format has one conversion. Returns whether the host takes output.
bool printOne(const char *Format, uint64_t Argument) {
  return vprintf(Format, reinterpret_cast<va_list>(&Argument)) >= 0;
}

} // namespace

extern "C" {

[[gnu::weak]] extern const void *const __attribute__((address_space(1))) stdout = &Streams[0];
[[gnu::weak]] extern const void *const __attribute__((address_space(1))) stderr = &Streams[1];

[[gnu::weak]] int printf(const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  const int Count = vprintf(Format, Arguments);
  va_end(Arguments);
  return Count;
}

[[gnu::weak]] int vfprintf(void *Stream, const char *Format, va_list Arguments) {
  requireStandard(Stream);
  return vprintf(Format, Arguments);
}

[[gnu::weak]] int fprintf(void *Stream, const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  const int Count = vfprintf(Stream, Format, Arguments);
  va_end(Arguments);
  return Count;
}

[[gnu::weak]] int puts(const char *Text) {
  return printOne("%s\n", reinterpret_cast<uintptr_t>(Text)) ? 0 : EndOfFile;
}

[[gnu::weak]] int fputs(const char *Text, void *Stream) {
  requireStandard(Stream);
  return printOne("%s", reinterpret_cast<uintptr_t>(Text)) ? 0 : EndOfFile;
}

[[gnu::weak]] int fputc(int Letter, void *Stream) {
  requireStandard(Stream);
  return printOne("%c", uint8_t(Letter)) ? uint8_t(Letter) : EndOfFile;
}
[[gnu::weak]] int putc(int Letter, void *Stream) { return fputc(Letter, Stream); }
[[gnu::weak]] int putchar(int Letter) { return fputc(Letter, const_cast<char *>(Streams)); }

/// A kernel holds nothing back: each call has handed its text over.
[[gnu::weak]] int fflush(void *Stream) {
  if (Stream)
    requireStandard(Stream);
  return 0;
}

} // extern "C"
