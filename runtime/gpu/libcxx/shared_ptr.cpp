// What std::shared_ptr needs of the host's libraries.

/// With this false, reference counts are atomic.
extern "C" [[gnu::weak]] __attribute__((address_space(1))) const char __libc_single_threaded = 0;
