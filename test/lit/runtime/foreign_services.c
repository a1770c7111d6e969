// An image that needs what Ferry does not provide is refused by name. One that only carries LLVM's
// RPC client, as all do that were built on LLVM's device runtime, runs.
// REQUIRES: lazy
// DEFINE: %{refused} = -o %t && not --crash %run %t 2>&1 | FileCheck %s --check-prefix
// RUN: %compile -O2 -g -DCLIENT %s -o %t && %run %t
// RUN: %compile -O2 -DCLIENT -DRPC %s %{refused}=RPC
// RPC: error: {{.*}}loading the {{.*}} image: it calls the host through __llvm_rpc_client

// RUN: %if amd %{ %compile -O2 -DIMPORT -Xoffload-linker --unresolved-symbols=ignore-all %s \
// RUN:   %{refused}=IMPORT %}
// IMPORT: error: {{.*}} image: it uses 'definedElsewhere', which it does not define

// RUN: %if amd %{ %compile -O2 -DHOSTCALL %s %{refused}=HOSTCALL %}
// RUN: %if amd %{ %compile -O0 -DHOSTCALL %s %{refused}=HOSTCALL %}
// HOSTCALL: error: {{.*}} image: its kernel __omp_offloading_{{.*}} needs hostcall (HIP's printf)
#include "../Inputs/expect.h"

#pragma omp begin declare target
#ifdef CLIENT
long __llvm_rpc_client[4];
#endif

__attribute__((visibility("default"))) long definedElsewhere(void);

#if defined(HOSTCALL) && defined(__AMDGCN__)
/// Finds the buffer as ROCm's function of this name does.
__attribute__((weak, visibility("hidden"))) long __ockl_hostcall_preview(void) {
  return ((const __attribute__((address_space(4))) long *)__builtin_amdgcn_implicitarg_ptr())[10];
}
#endif

static long ask(void) {
#if defined(RPC)
  return ++__llvm_rpc_client[1];
#elif defined(IMPORT) && defined(__AMDGCN__)
  return definedElsewhere();
#elif defined(HOSTCALL) && defined(__AMDGCN__)
  return __ockl_hostcall_preview();
#else
  return 7;
#endif
}
#pragma omp end declare target

int main(void) {
  long Answer = 0;
  targetIsGpu();
#pragma omp target map(from : Answer)
  Answer = ask();
  EXPECT_EQ(Answer, 7, "the kernel's answer");
}
