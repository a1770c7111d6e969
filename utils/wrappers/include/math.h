// Mends clang's <math.h> for AMD GPUs, whose nan() uses `static_assert` even in C.
#if defined(__cplusplus) || defined(static_assert)
#include_next <math.h>
#else
#define static_assert _Static_assert
#include_next <math.h>
#undef static_assert
#endif
