// The linker sends this library's registrations of static destructors here, LLVM's included, and
// they are dropped. Exit handlers and other threads may be in the driver, or compiling, at any time
// during exit.
extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }
