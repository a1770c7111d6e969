#include "../../Inputs/expect.h"

static void offload(void) { printf("on a GPU: %d\n", targetIsGpu()); }

int main(void) { return atexit(offload); }
