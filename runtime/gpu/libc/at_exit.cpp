// Destructors of functions' static variables. Their list starts at `__dso_handle`. The wrappers'
// compiler plugin defines that in an image that has any, and has the image's end call
// __cxa_finalize.
#include "runtime/gpu/libc/libc.h"

namespace {

struct Entry {
  Entry *Earlier;
  void (*Destroy)(void *);
  void *Object;
};

} // namespace

extern "C" {

[[gnu::weak]] int __cxa_atexit(void (*Destroy)(void *), void *Object, Entry **Latest) {
  auto *Added = static_cast<Entry *>(malloc(sizeof(Entry)));
  if (!Added)
    return -1;
  // No order is needed: the list is read only after all kernels have ended.
  *Added = {__atomic_exchange_n(Latest, Added, __ATOMIC_RELAXED), Destroy, Object};
  return 0;
}

[[gnu::weak]] void __cxa_finalize(Entry **Latest) {
  while (Entry *Next = *Latest) {
    *Latest = Next->Earlier;
    Next->Destroy(Next->Object);
    free(Next);
  }
}

} // extern "C"
