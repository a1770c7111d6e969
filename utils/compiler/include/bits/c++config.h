// libstdc++'s configuration, but that std::string and std::allocator are made from the headers.
// Their code would otherwise be in the host's shared library.
#pragma once

#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
