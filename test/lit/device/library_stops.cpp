// A call that cannot return says why, and fails the region.
// REQUIRES: gpu, !eager
// The checker stops at some of these faults before the library can.
// UNSUPPORTED: check
// RUN: %compile-cxx -O2 %s -o %t
// RUN: sh -c 'for Case in a e n p r s f; do not --crash %run "$0" $Case || exit; done' %t > %t.out
// RUN: FileCheck %s --check-prefixes=CHECK,%triple --allow-unused-prefixes < %t.out
#include "../Inputs/expect.h"

#include <array>

struct Base {
  Base() { static_cast<Base *>(escape(this))->finish(); }
  virtual void finish() = 0;
};
struct Derived final : Base {
  void finish() override {}
};

int main(int, char **Argv) {
  const char Case = Argv[1][0];
#pragma omp target
  {
    std::array<int, 8> Few{};
    switch (Case) {
    case 'a': // CHECK: ferry: error: a kernel called abort
      abort();
    case 'e': // CHECK-NEXT: ferry: error: a kernel called exit(-3); only the host
      exit(-3);
    case 'n': // CHECK-NEXT: `new` finds no room for 1099511627776 bytes; raise LIBOMPTARGET_HEAP
      escape(new char[1L << 40]);
      break;
    case 'p': // amdgcn-amd-amdhsa-NEXT: ferry: error: a kernel called a pure virtual function
      // For NVIDIA, clang makes this a call of a null pointer.
      escape(new Derived);
      break;
    case 'r': // CHECK-NEXT: ferry: error: a kernel cannot throw std::out_of_range(array::at
      escape(&Few.at(Case));
      break;
    case 's': // CHECK-NEXT: ferry: error: a kernel writes to the stream 0x{{.*}}; it has only its
      fputs("lost", static_cast<FILE *>(escape(&Few)));
      break;
    default: // CHECK-NEXT: ferry: error: a kernel frees 0x{{.*}}, which is not a block of the
      free(static_cast<char *>(escape(calloc(1, 64))) + 32);
    }
  }
}
