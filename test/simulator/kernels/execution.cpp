// Correct kernels, whose results show how the simulator executes.
#include "test/simulator/kernels/portable_execution.h"

constexpr unsigned AllLanes = ~0U;

/// Warps 0 and 1 exchange values over barrier 1, while warp 2 waits at barrier 0.
KERNEL namedBarriers(int *Result) {
  SHARED int Slots[64];
  if (thread() < 64) {
    Slots[thread()] = thread();
    __nvvm_barrier_sync_cnt(1, 64);
    int Other = Slots[63 - thread()];
    __nvvm_barrier_sync_cnt(1, 64);
    Slots[thread()] = Other;
  }
  __nvvm_barrier_sync(0);
  Result[thread()] = Slots[thread() % 64];
}

extern "C" void arrive(int Barrier, int Threads) asm("llvm.nvvm.barrier.cta.arrive.count");

/// Warp 0 announces its data and goes on, which warp 1 needs it to before it comes to the barrier.
KERNEL arriveWithoutWaiting(int *WentOn, int *Result) {
  SHARED int Slots[32];
  if (thread() < 32) {
    Slots[thread()] = 2 * thread();
    arrive(1, 64);
    atomicAdd(WentOn, 1);
    return;
  }
  while (!atomicLoad(WentOn))
    ;
  __nvvm_barrier_sync_cnt(1, 64);
  Result[thread() - 32] = Slots[thread() - 32];
}

KERNEL exitsReleaseBarrier(int *Arrivals, int *Seen) {
  atomicAdd(Arrivals, 1);
  if (thread() % 40)
    __nvvm_exit();
  __gpu_sync_threads();
  Seen[thread() / 40] = atomicLoad(Arrivals);
}

KERNEL barrierVotes(int *Result) {
  Result[3 * thread()] = __nvvm_bar0_popc(thread() % 3 == 0);
  Result[3 * thread() + 1] = __nvvm_bar0_and(thread() != 69);
  Result[3 * thread() + 2] = __nvvm_bar0_or(thread() == 69);
}

KERNEL shuffles(int *Result) {
  int Own = 100 + thread();
  constexpr int SegmentsOf8 = (32 - 8) << 8;
  Result[thread()] = __nvvm_shfl_sync_idx_i32(AllLanes, Own, 3, SegmentsOf8 | 31);
  Result[32 + thread()] = __nvvm_shfl_sync_up_i32(AllLanes, Own, 2, 0);
  Result[64 + thread()] = __nvvm_shfl_sync_down_i32(AllLanes, Own, 2, SegmentsOf8 | 31);
  Result[96 + thread()] = static_cast<int>(__nvvm_shfl_sync_bfly_f32(AllLanes, Own, 5, 31));
}

KERNEL votes(unsigned *Result) {
  unsigned *Own = Result + 8 * thread();
  Own[0] = __nvvm_vote_ballot_sync(AllLanes, thread() % 2);
  Own[1] = __nvvm_vote_all_sync(AllLanes, thread() < 20);
  Own[2] = __nvvm_vote_any_sync(AllLanes, thread() == 99);
  Own[3] = __nvvm_match_any_sync_i32(AllLanes, thread() / 4);
  Own[4] = __nvvm_redux_sync_add(thread(), AllLanes);
  Own[5] = __nvvm_redux_sync_min(5 - thread(), AllLanes);
  if (thread() % 4 == 0)
    Own[6] = __nvvm_activemask();
  int Same = 0;
  __nvvm_match_all_sync_i32p(AllLanes, 7, &Same);
  Own[7] = Same;
}

KERNEL lockedIncrement(int *Lock, int *Total) {
  while (__atomic_exchange_n(Lock, 1, __ATOMIC_ACQUIRE))
    __gpu_thread_suspend();
  *opaque(Total) += 1;
  __nvvm_membar_gl();
  atomicStore(Lock, 0);
}

KERNEL print() {
  struct {
    int Negative, Width, Padded;
    long Big;
    const char *Text;
    int Letter;
    double Real;
  } Arguments{-7, 5, 42, 1L << 40, "device", 'x', 2.5};
  vprintf("[%d] [%*d] [%#lx] [%-5.3s] [%c] [%.2f] 100%%\n", &Arguments);
}

KERNEL fillHeap(int *Counts, unsigned long Bytes) {
  for (int Round = 0; Round < 2; ++Round) {
    void *Chain = nullptr;
    while (auto *Block = static_cast<void **>(opaque(malloc(Bytes)))) {
      *Block = Chain;
      Chain = Block;
      ++Counts[Round];
    }
    while (auto *Block = static_cast<void **>(Chain)) {
      Chain = *Block;
      free(static_cast<void *>(Block));
    }
  }
}

KERNEL timers(long long *Readings) {
  Readings[0] = __builtin_readsteadycounter();
  while (__nvvm_read_ptx_sreg_globaltimer() == Readings[0])
    __nvvm_nanosleep(10);
  Readings[1] = __builtin_readsteadycounter();
}

KERNEL arithmetic(double *Result, float One, float Tiny, double Huge, int Zero) {
  Result[0] = __nvvm_add_rp_f(One, Tiny);
  Result[1] = __nvvm_add_rm_f(One, Tiny);
  Result[2] = __nvvm_mul_rn_ftz_f(Tiny, Tiny);
  Result[3] = __nvvm_d2i_rn(Huge);
  Result[4] = __nvvm_f2i_rm(-One - One / 2);
  Result[5] = __nvvm_ex2_approx_f(3 * One);
  Result[6] = __nvvm_lohi_i2d(__nvvm_d2i_lo(Huge), __nvvm_d2i_hi(Huge) + (1 << 20));
  Result[7] = __nvvm_prmt(0x33221100 + Zero, 0x77665544, 0x0145);
  float Reciprocal = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(Reciprocal) : "f"(4 * One));
  Result[8] = Reciprocal;
  Result[9] = __builtin_sqrt(16.0 * One);
  int Quotient = static_cast<int>(Huge / 1e19) / Zero; // Any value will do.
  Result[10] = Quotient;
}
