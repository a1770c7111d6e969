// Kernels have <string.h>, the heap, every `new` and `delete`, and what compiled code calls
// unasked.
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#define REQUIRE(Condition)                                                                         \
  if (!(Condition))                                                                                \
  return __LINE__

template <typename T> static T *hide(T *Pointer) { return (T *)escape((void *)Pointer); }
template <typename T> static T opaque(T Value) { return *hide(&Value); }
static bool isAligned(void *Block, size_t To) { return Block && uintptr_t(hide(Block)) % To == 0; }

// Each of these returns the line that failed, or zero.

static int memory() {
  char Text[] = "0123456789abcdef";
  const size_t Length = opaque(4);
  memmove(Text + 1, Text, Length);
  memmove(Text + 5, Text + 6, Length);
  memcpy(Text + 10, Text + 1, Length);
  opaque (&memset)(Text + 14, '-', Length - 2);
  REQUIRE(memcmp(Text, "00123678990123--", 4 * Length + 1) == 0);
  REQUIRE(memcmp(hide("a\0\x80"), "a\0\x7f", Length) > 0 && memcmp(Text, "01", Length - 2) < 0);
  REQUIRE(memchr(Text, 256 + '2', Length) == Text + 3 && !memchr(Text, '3', Length));
  return 0;
}

static int strings() {
  const char *Word = hide("abcabd"), *Empty = Word + 6;
  REQUIRE(strlen(Word) == 6 && strlen(Empty) == 0 && strnlen(Word, 2) == 2);
  REQUIRE(strcmp(Word, "abcabd") == 0 && strcmp(Word, "abc") > 0 && strcmp(Word, "\x80") < 0);
  REQUIRE(strncmp(Word, Word + 3, 2) == 0 && strncmp(Word, Word + 3, 3) < 0);
  REQUIRE(strchr(Word, 'b') == Word + 1 && strchr(Word, 0) == Empty && !strchr(Word, 'x'));
  REQUIRE(strrchr(Word, 'a') == Word + 3 && strrchr(Word, 0) == Empty && !strrchr(Word, 'x'));
  REQUIRE(strstr(Word, "abd") == Word + 3 && strstr(Word, Empty) == Word && !strstr(Word, "de"));
  REQUIRE(strspn(Word, "ba") == 2 && strcspn(Word, "xd") == 5 && strcspn(Word, Empty) == 6);
  REQUIRE(strpbrk(Word, "dc") == Word + 2 && !strpbrk(Word, "xy"));

  char Text[] = "..............";
  REQUIRE(strncpy(Text, Word, 2) == Text && strncpy(Text + 3, Word + 5, 3) == Text + 3);
  REQUIRE(memcmp(Text, "ab.d\0\0.", 7) == 0);
  REQUIRE(strcpy(Text, Word + 4) == Text && strncat(Text, Word, 2) == Text);
  char *Copy = strdup(strcat(Text, Word));
  const bool IsCopy = Copy != Text && strcmp(Copy, "bdababcabd") == 0;
  free(Copy);
  REQUIRE(IsCopy);
  return 0;
}

static int heap() {
  free(memset(hide(malloc(40)), 1, 40));
  auto *Numbers = hide(static_cast<int *>(calloc(10, sizeof(int))));
  for (int I = 0; I < 10; ++I)
    REQUIRE(Numbers[I]++ == 0);
  Numbers = hide(static_cast<int *>(realloc(hide(Numbers), 4000)));
  REQUIRE(Numbers[0] == 1 && Numbers[9] == 1);
  Numbers[999] = 2;
  REQUIRE(!hide(realloc(hide(Numbers), opaque(SIZE_MAX / 2))) && Numbers[999] == 2);
  Numbers = hide(static_cast<int *>(realloc(hide(Numbers), 8)));
  REQUIRE(Numbers[1] == 1);
  free(Numbers);
  REQUIRE(!hide(calloc(opaque(SIZE_MAX / 2 + 2), 2)) && !hide(malloc(opaque(SIZE_MAX))));

  for (size_t Alignment = 8; Alignment <= 8192; Alignment *= 4) {
    void *Block = aligned_alloc(Alignment, Alignment);
    REQUIRE(isAligned(Block, Alignment));
    char *Grown = static_cast<char *>(realloc(memset(Block, 7, Alignment), 2 * Alignment));
    const char Last = hide(Grown)[Alignment - 1];
    free(Grown);
    REQUIRE(Last == 7);
  }
  return 0;
}

template <size_t Alignment> struct alignas(Alignment) Counted {
  int *Ended = nullptr;
  ~Counted() { ++*Ended; }
};

template <size_t Alignment> static int newAndDelete() {
  using T = Counted<Alignment>;
  int Ended = 0;
  for (T *One : {new T{&Ended}, new (std::nothrow) T{&Ended}}) {
    REQUIRE(isAligned(One, Alignment));
    delete One;
  }
  for (T *Two : {new T[2]{{&Ended}, {&Ended}}, new (std::nothrow) T[2]{{&Ended}, {&Ended}}}) {
    REQUIRE(isAligned(Two, Alignment));
    delete[] Two;
  }
  REQUIRE(Ended == 6);
  return 0;
}

static int operatorsByName() {
  constexpr std::align_val_t Wide{64};
  operator delete(hide(operator new(0)));
  operator delete(hide(operator new(1)), std::nothrow);
  operator delete[](hide(operator new[](1)));
  operator delete[](hide(operator new[](1)), std::nothrow);
  operator delete(hide(operator new(1, Wide)), Wide);
  operator delete(hide(operator new(1, Wide)), Wide, std::nothrow);
  operator delete[](hide(operator new[](1, Wide)), Wide);
  operator delete[](hide(operator new[](1, Wide)), Wide, std::nothrow);
  REQUIRE(!hide(operator new[](SIZE_MAX / 2, std::nothrow)));
  REQUIRE(!hide(operator new[](SIZE_MAX / 2, Wide, std::nothrow)));
  return 0;
}

struct Shape {
  virtual ~Shape() = default;
  virtual int corners() const = 0;
};
struct Square final : Shape {
  int corners() const override { return 4; }
};

static int classes() {
  Shape *Made = hide<Shape>(new Square);
  std::vector<int> Corners(1, Made->corners());
  delete Made;
  Corners.push_back(5);
  REQUIRE(Corners.at(0) == 4 && Corners.at(1) == 5);
  return 0;
}

static int integers() {
  REQUIRE(abs(opaque(-1)) + labs(opaque(-10L)) + llabs(opaque(100LL)) == 111);
  const __int128 Large = opaque(__int128{3} << 100);
  REQUIRE((Large + 5) / opaque(-Large / 4) == -4 && (Large + 5) % opaque(Large / 4) == 5);
  REQUIRE(double(Large) == 0x3p100 && __int128(opaque(0x3p100)) == Large);
  return 0;
}

template <typename T> static int complexWithoutHeader(T Large) {
  const auto Make = [](T Real, T Imaginary) { return opaque(__builtin_complex(Real, Imaginary)); };
  const T Infinity = __builtin_inf(), NotANumber = __builtin_nan("");
  REQUIRE(Make(1, 2) * Make(3, 4) == Make(-5, 10) && Make(-5, 10) / Make(3, 4) == Make(1, 2));
  for (const T Scale : {Large, 1 / Large})
    REQUIRE(Make(-5 * Scale, 10 * Scale) / Make(3 * Scale, 4 * Scale) == Make(1, 2));
  REQUIRE(Make(Infinity, NotANumber) * Make(1, -1) == Make(Infinity, -Infinity));
  REQUIRE(Make(Infinity, NotANumber) / Make(1, 1) == Make(Infinity, -Infinity));
  REQUIRE(Make(1, -1) / Make(0, 0) == Make(Infinity, -Infinity));
  REQUIRE(Make(1, 1) / Make(Infinity, NotANumber) == Make(0, 0));
  REQUIRE(__builtin_isnan(__real__(Make(NotANumber, 1) * Make(1, 1))));
  return 0;
}

int main() {
  targetIsGpu();
  int Line = -1;
#pragma omp target map(Line)
  {
    Line = 0;
    for (const int Failed :
         {memory(), strings(), heap(), newAndDelete<8>(), newAndDelete<256>(), operatorsByName(),
          classes(), integers(), complexWithoutHeader(0x1p100F), complexWithoutHeader(0x1p1000)})
      Line = Line ? Line : Failed;
  }
  EXPECT_EQ(Line, 0, "the line that failed");
}
