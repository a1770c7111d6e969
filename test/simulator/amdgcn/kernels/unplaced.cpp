// No kernel can reach the function here, so the linker gives its variable no address.
#include "test/simulator/kernels/kernel.h"

SHARED int Unplaced;

static int touch() { return Unplaced++; }
__attribute__((used)) int (*Kept)() = touch;

KERNEL answer(int *Result) { *Result = 42; }
