// <string.h>, without what needs a locale or hidden state.
#include "runtime/gpu/libc/libc.h"

#include <stdint.h>

// The back end expands each built-in in place, so none of these calls itself.
#define FERRY_BUILTIN [[gnu::weak, gnu::always_inline]]
// Keeps the optimizer from replacing a loop with a call of the function that it is in.
#define FERRY_LOOP [[gnu::weak, clang::no_builtin]]

namespace {

/// The length of the start of \p Text whose letters are all in \p Set, or all not in it.
size_t span(const char *Text, const char *Set, bool InSet) {
  size_t Length = 0;
  for (; Text[Length] != 0; ++Length) {
    const char *Member = Set;
    while (*Member != 0 && *Member != Text[Length])
      ++Member;
    if ((*Member != 0) != InSet)
      break;
  }
  return Length;
}

} // namespace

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

FERRY_LOOP int memcmp(const void *Left, const void *Right, size_t Bytes) {
  const auto *A = static_cast<const uint8_t *>(Left), *B = static_cast<const uint8_t *>(Right);
  for (size_t I = 0; I < Bytes; ++I)
    if (A[I] != B[I])
      return A[I] - B[I];
  return 0;
}

FERRY_LOOP void *memchr(const void *Memory, int Byte, size_t Bytes) {
  auto *Start = static_cast<uint8_t *>(const_cast<void *>(Memory));
  for (size_t I = 0; I < Bytes; ++I)
    if (Start[I] == uint8_t(Byte))
      return Start + I;
  return nullptr;
}

FERRY_LOOP size_t strnlen(const char *Text, size_t Limit) {
  size_t Length = 0;
  while (Length < Limit && Text[Length] != 0)
    ++Length;
  return Length;
}
FERRY_LOOP size_t strlen(const char *Text) { return strnlen(Text, SIZE_MAX); }

FERRY_LOOP int strncmp(const char *Left, const char *Right, size_t Limit) {
  for (size_t I = 0; I < Limit; ++I)
    if (Left[I] != Right[I] || Left[I] == 0)
      return uint8_t(Left[I]) - uint8_t(Right[I]);
  return 0;
}
FERRY_LOOP int strcmp(const char *Left, const char *Right) {
  return strncmp(Left, Right, SIZE_MAX);
}

FERRY_LOOP char *strcpy(char *To, const char *From) {
  return static_cast<char *>(__builtin_memcpy(To, From, strlen(From) + 1));
}

FERRY_LOOP char *strncpy(char *To, const char *From, size_t Bytes) {
  const size_t Length = strnlen(From, Bytes);
  __builtin_memcpy(To, From, Length);
  __builtin_memset(To + Length, 0, Bytes - Length);
  return To;
}

FERRY_LOOP char *strncat(char *To, const char *From, size_t Limit) {
  char *End = To + strlen(To);
  const size_t Length = strnlen(From, Limit);
  __builtin_memcpy(End, From, Length);
  End[Length] = 0;
  return To;
}
FERRY_LOOP char *strcat(char *To, const char *From) { return strncat(To, From, SIZE_MAX); }

FERRY_LOOP char *strdup(const char *Text) {
  const size_t Bytes = strlen(Text) + 1;
  void *Copy = malloc(Bytes);
  return Copy ? static_cast<char *>(__builtin_memcpy(Copy, Text, Bytes)) : nullptr;
}

FERRY_LOOP char *strchr(const char *Text, int Letter) {
  for (; *Text != char(Letter); ++Text)
    if (*Text == 0)
      return nullptr;
  return const_cast<char *>(Text);
}

FERRY_LOOP char *strrchr(const char *Text, int Letter) {
  for (size_t Left = strlen(Text) + 1; Left > 0; --Left)
    if (Text[Left - 1] == char(Letter))
      return const_cast<char *>(Text + Left - 1);
  return nullptr;
}

FERRY_LOOP char *strstr(const char *Text, const char *Part) {
  for (const size_t Length = strlen(Part); strncmp(Text, Part, Length) != 0; ++Text)
    if (*Text == 0)
      return nullptr;
  return const_cast<char *>(Text);
}

FERRY_LOOP size_t strspn(const char *Text, const char *Set) { return span(Text, Set, true); }
FERRY_LOOP size_t strcspn(const char *Text, const char *Set) { return span(Text, Set, false); }
FERRY_LOOP char *strpbrk(const char *Text, const char *Set) {
  Text += span(Text, Set, false);
  return *Text != 0 ? const_cast<char *>(Text) : nullptr;
}

} // extern "C"
