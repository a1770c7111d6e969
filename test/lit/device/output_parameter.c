// A function of another file can set a team's variable. Clang 22 alone deletes the call.
// UNSUPPORTED: eager
// RUN: %compile -O1 %s %S/Inputs/set_to_five.c -o %t && %run %t
// RUN: %compile -O2 %s %S/Inputs/set_to_five.c -o %t 2>&1 | count 0 && %run %t
#include "../Inputs/expect.h"

void setToFive(int *Value);

int main(void) {
  int Result = 0;
#pragma omp target map(from : Result)
  {
    int Shared;
    setToFive(&Shared);
    stayGeneric();
#pragma omp parallel for
    for (int I = 0; I < 70; ++I) {
#pragma omp atomic
      ++Shared;
    }
    Result = Shared;
  }
  EXPECT_EQ(Result, 75, "a team's variable");
}
