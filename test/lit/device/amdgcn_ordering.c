// The simulator runs IR and does not reorder memory, so read the machine code where that matters.
// REQUIRES: once, hsa
// RUN: %ferry-cc --offload-arch=gfx90a,gfx1100 -O2 -shared -fPIC %s -o %t.so
// DEFINE: %{code} = llvm-objdump -d %t.image | FileCheck %s --check-prefixes
// RUN: llvm-offload-binary %t.so --image=file=%t.image,arch=gfx90a
// RUN: %{code}=SUM && %{code}=LOCK && %{code}=PRINT
// RUN: llvm-offload-binary %t.so --image=file=%t.image,arch=gfx1100
// RUN: %{code}=SUM && %{code}=LOCK && %{code}=BARRIER
#include <omp.h>
#include <stdio.h>

// A team's record has left the wavefront before its count, and the last team drops its cache.
// SUM-LABEL: <__omp_offloading_{{.*}}_sum_l{{[0-9]+}}>:
// SUM: {{flat|global}}_store_{{dwordx2|b64}}
// SUM-NOT: _atomic_
// SUM: s_waitcnt{{ vmcnt\(0\)|_vscnt null, 0x0}}
// SUM-NOT: {{(flat|global)_store|cmpswap}}
// SUM: global_atomic_inc
// SUM-NOT: {{flat|global}}_load
// SUM: buffer_{{wbinvl1_vol|gl1_inv}}
// SUM: global_load
double sum(const double *Values, int Count) {
  double Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum) map(to : Values[ : Count])
  for (int I = 0; I < Count; ++I)
    Sum += Values[I];
  return Sum;
}

// The winner runs on to its unlock with no way back in between, which would be a spin loop. A
// backward branch has a negative offset, shown as a 16-bit number.
// LOCK-LABEL: <__omp_offloading_{{.*}}_count_l{{[0-9]+}}>:
// LOCK: global_atomic_cmpswap
// LOCK-NOT: {{s_sleep|s_cbranch_execnz 6[0-9][0-9][0-9][0-9]}}
// LOCK: buffer_{{wbinvl1_vol|gl1_inv}}
// LOCK: global_load
// LOCK: global_store
// LOCK: s_waitcnt{{ vmcnt\(0\)|_vscnt null, 0x0}}
// LOCK: global_store
void count(omp_lock_t *Lock, int *Counter) {
#pragma omp target parallel is_device_ptr(Lock, Counter)
  {
    omp_set_lock(Lock);
    ++*Counter;
    omp_unset_lock(Lock);
  }
}

// The hardware's barrier orders nothing. From gfx10 on, a team may span two first-level caches.
// BARRIER-LABEL: <__omp_offloading_{{.*}}_reverse_l{{[0-9]+}}>:
// BARRIER: global_store
// BARRIER: s_waitcnt_vscnt null, 0x0
// BARRIER-NEXT: s_barrier
// BARRIER-NEXT: buffer_gl0_inv
// BARRIER: global_load
void reverse(int *Board, int *Seen) {
#pragma omp target parallel is_device_ptr(Board, Seen)
  {
    Board[omp_get_thread_num()] = 1;
#pragma omp barrier
    Seen[omp_get_thread_num()] = Board[omp_get_num_threads() - 1 - omp_get_thread_num()];
  }
}

// The record, its length and the news reach the host in that order. buffer_wbl2 is system scope.
// PRINT-LABEL: <vprintf>:
// PRINT: global_atomic_add_x2
// PRINT: s_swappc
// PRINT: buffer_wbl2
// PRINT: global_store_dword
// PRINT: buffer_wbl2
// PRINT: global_store_dword
// PRINT: buffer_wbl2
// PRINT: s_setpc
void greet(int Number) {
#pragma omp target
  printf("%d\n", Number);
}
