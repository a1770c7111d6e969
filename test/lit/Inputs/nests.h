// What the programs of test/support/random_nests.py have around their nests.
#pragma once

/// The length of a nest's input, as the generator has it too.
enum { Inputs = 61 };

typedef void NestFn(const unsigned long *In, unsigned long *Out, int Cells);

struct Nest {
  int Seed, Cells;
  NestFn *WithDirectives, *Serial;
};
/// It ends with one of no cells.
extern const struct Nest Nests[];

/// Returns its argument.
long hidden(long Value);

// NOLINTBEGIN(bugprone-macro-parentheses)
/// A nest calls these in its own file, and in another.
#define DEFINE_HELPERS(Linkage, Place)                                                             \
  Linkage unsigned long mix##Place(unsigned long A, unsigned long B) { return A * 31 + (B >> 3); } \
  Linkage unsigned long fill##Place(unsigned long *Row, int Length, unsigned long Value) {         \
    unsigned long Sum = 0;                                                                         \
    _Pragma("omp parallel for reduction(+ : Sum)") for (int I = 0; I < Length; ++I) Sum +=         \
        Row[I] += Value * I;                                                                       \
    return Sum;                                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

#pragma omp begin declare target
DEFINE_HELPERS(static inline, Here)
unsigned long mixElsewhere(unsigned long A, unsigned long B);
unsigned long fillElsewhere(unsigned long *Row, int Length, unsigned long Value);
void addElsewhere(unsigned long *To, unsigned long Value);
#pragma omp end declare target
