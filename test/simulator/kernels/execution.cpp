// Correct kernels, whose results show how the simulator executes.
#include "test/simulator/kernels/kernel.h"

constexpr unsigned AllLanes = ~0U;
extern __gpu_local int Dynamic[];

KERNEL positions(int *Visits) {
  unsigned Index = 0;
  for (int Axis = 2; Axis >= 0; --Axis)
    Index = Index * __gpu_num_blocks(Axis) + __gpu_block_id(Axis);
  for (int Axis = 2; Axis >= 0; --Axis)
    Index = Index * __gpu_num_threads(Axis) + __gpu_thread_id(Axis);
  atomicAdd(&Visits[Index], 1 + static_cast<int>(__gpu_lane_id()));
}

KERNEL blockSum(int *Total) {
  SHARED int Partial[128];
  Partial[thread()] = globalThread();
  for (unsigned Half = __gpu_num_threads(0) / 2; Half; Half /= 2) {
    __gpu_sync_threads();
    if (thread() < Half)
      Partial[thread()] += Partial[thread() + Half];
  }
  if (thread() == 0)
    atomicAdd(Total, Partial[0]);
}

KERNEL freshShared(int *Result) {
  SHARED int Fixed;
  Result[2 * block()] = *opaque((int *)&Fixed);
  Result[2 * block() + 1] = *opaque((int *)Dynamic);
  *opaque((int *)&Fixed) = *opaque((int *)Dynamic) = 0;
}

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

KERNEL racyIncrement(int *Total) { *Total += 1; }

KERNEL gridBarrier(int *Arrived, int *Passed) {
  atomicAdd(Arrived, 1);
  while (atomicLoad(Arrived) < static_cast<int>(__gpu_num_blocks(0) * __gpu_num_threads(0)))
    ;
  atomicAdd(Passed, 1);
}

KERNEL startOrder(int *Length, int *Log) { Log[atomicAdd(Length, 1)] = globalThread(); }

/// Reads for a long time, and writes only at the end.
KERNEL longComputation(unsigned *Result, unsigned Steps) {
  unsigned State = atomicLoad(reinterpret_cast<int *>(Result));
  for (unsigned I = 0; I < Steps; ++I)
    State = (State ^ State >> 7) * 1664525 + I;
  *Result = State;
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

struct Pair {
  int First, Second[8];
};

[[gnu::noinline]] static int spoil(Pair Copy) { return opaque(&Copy)->First += Copy.Second[7]; }

[[gnu::noinline]] static double addAll(int Count, ...) {
  __builtin_va_list List;
  __builtin_va_start(List, Count);
  double Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += I % 2 ? __builtin_va_arg(List, double) : __builtin_va_arg(List, int);
  __builtin_va_end(List);
  return Sum;
}

static int twice(int X) { return 2 * X; }
static int square(int X) { return X * X; }
static int Seven = 7;
__attribute__((used)) int (*Operations[])(int) = {twice, square};
__attribute__((used)) int *PointerToSeven = &Seven;

KERNEL calls(int *Result, int One) {
  Pair Original{One, {0, 0, 0, 0, 0, 0, 0, 10}};
  Result[0] = spoil(*opaque(&Original));
  Result[1] = opaque(&Original)->First;
  Result[2] = static_cast<int>(addAll(3 * One, 1, 20.0, 300));
  Result[3] = opaque(Operations)[One](*opaque(PointerToSeven));
}

__attribute__((used)) int Trail = 0;
__attribute__((constructor(200))) static void second() { *opaque(&Trail) = Trail * 10 + 2; }
__attribute__((constructor(101))) static void first() { *opaque(&Trail) = Trail * 10 + 1; }
__attribute__((destructor(200))) static void third() { *opaque(&Trail) = Trail * 10 + 3; }
__attribute__((destructor(101))) static void fourth() { *opaque(&Trail) = Trail * 10 + 4; }
