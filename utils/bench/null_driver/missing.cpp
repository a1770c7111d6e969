// A runtime binds more functions than a benchmark calls. Those that no other file defines give
// CUDA_ERROR_NOT_SUPPORTED.
#define REFUSE(Name)                                                                               \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int Name() { return 801; }

#define STABLE(Name, Since) REFUSE(Name)
#define RENAMED(Name, Since, Current) REFUSE(Name) REFUSE(Name##_v2)
#define WIDENED(Name, Since, Current) REFUSE(Name) REFUSE(Name##_v2)
#include "utils/simulator/cuda/entry_points.inc"
