// Variables may start out pointing at each other.
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t

struct Node {
  int Value;
  const struct Node *Links[2];
};

#pragma omp begin declare target
extern const struct Node Second;
const struct Node First = {1, {&First, &Second}}, Second = {2, {&First, &Second}};
#pragma omp end declare target

int main(void) {
  int Path = 0x16, Digits = 0;
#pragma omp target map(Digits)
  for (const struct Node *At = &First; Path; Path /= 2) {
    At = At->Links[Path % 2];
    Digits = 10 * Digits + At->Value;
  }
  return Digits != 12212;
}
