// Copies into a team's shared memory that run while the thread computes. For C and C++, in target
// regions and outside them. docs/async-copy.md has the rules.
//
//   ferry_async_copy(Next, &Global[Tile + 1], Bytes);
//   ferry_async_mark();
//   ferry_async_wait(1);   // All of this thread's groups but the newest have arrived.
//
// Each is inlined, since the hardware takes sizes and counts as constants.
#ifndef FERRY_ASYNC_COPY_H
#define FERRY_ASYNC_COPY_H

#include <stddef.h>
#include <stdint.h>

// `ferry-cc --jit` defines FERRY_PORTABLE_IR where the code must suit GPUs that have neither.
#if defined(FERRY_PORTABLE_IR)
#elif defined(__NVPTX__) && __CUDA_ARCH__ >= 800
#define FERRY_DETAIL_CP_ASYNC
#elif defined(__AMDGCN__) && (defined(__GFX9__) || defined(__GFX10__))
#define FERRY_DETAIL_LOAD_TO_LDS
#endif

// Without lines of their own, a debugger and the checker show the caller's.
#ifdef __clang__
#define FERRY_DETAIL_INLINE static __inline__ __attribute__((always_inline, nodebug, unused))
#else
#define FERRY_DETAIL_INLINE static __inline__ __attribute__((always_inline, unused))
#endif
#define FERRY_DETAIL_FLAT(Address) ((__attribute__((address_space(0))) char *)(Address))
#define FERRY_DETAIL_GLOBAL(Address) ((__attribute__((address_space(1))) char *)(Address))
#define FERRY_DETAIL_SHARED(Address) ((__attribute__((address_space(3))) char *)(Address))

#ifdef _OPENMP
#pragma omp begin declare target
#endif

/// The compiler believes that a copy writes when it starts, and would move reads up to there.
FERRY_DETAIL_INLINE void ferry_detail_pin_accesses(void) { __asm__ __volatile__("" ::: "memory"); }

FERRY_DETAIL_INLINE int ferry_detail_is_aligned(const char *To, const char *From, size_t Bytes,
                                                size_t Piece) {
  return ((uintptr_t)To | (uintptr_t)From | Bytes) % Piece == 0;
}

/// A GPU moves single bytes unless it is told the alignment.
FERRY_DETAIL_INLINE void ferry_detail_copy_now(char *To, const char *From, size_t Bytes) {
#if defined(__NVPTX__) || defined(__AMDGCN__)
#define FERRY_DETAIL_COPY_BY(Piece)                                                                \
  if (ferry_detail_is_aligned(To, From, Bytes, Piece)) {                                           \
    for (size_t Done = 0; Done < Bytes; Done += (Piece))                                           \
      __builtin_memcpy(__builtin_assume_aligned(To + Done, Piece),                                 \
                       __builtin_assume_aligned(From + Done, Piece), Piece);                       \
    return;                                                                                        \
  }
  FERRY_DETAIL_COPY_BY(16)
  FERRY_DETAIL_COPY_BY(8)
  FERRY_DETAIL_COPY_BY(4)
#undef FERRY_DETAIL_COPY_BY
#endif
  if (Bytes)
    __builtin_memcpy(To, From, Bytes);
}

// ferry_detail_start says whether the hardware has taken the copy.
#if defined(FERRY_DETAIL_CP_ASYNC)

FERRY_DETAIL_INLINE int ferry_detail_start(char *To, const char *From, size_t Bytes) {
  if (!__nvvm_isspacep_shared(To) || !__nvvm_isspacep_global(From))
    return 0;
#define FERRY_DETAIL_START_BY(Piece, Instruction)                                                  \
  if (ferry_detail_is_aligned(To, From, Bytes, Piece)) {                                           \
    for (size_t Done = 0; Done < Bytes; Done += (Piece))                                           \
      Instruction(FERRY_DETAIL_SHARED(To + Done), FERRY_DETAIL_GLOBAL(From + Done));               \
    return 1;                                                                                      \
  }
  FERRY_DETAIL_START_BY(16, __nvvm_cp_async_cg_shared_global_16)
  FERRY_DETAIL_START_BY(8, __nvvm_cp_async_ca_shared_global_8)
  FERRY_DETAIL_START_BY(4, __nvvm_cp_async_ca_shared_global_4)
#undef FERRY_DETAIL_START_BY
  return 0;
}

#elif defined(FERRY_DETAIL_LOAD_TO_LDS)

FERRY_DETAIL_INLINE const char *ferry_detail_pointer_of(uint32_t Lane, const char *Own) {
  const uint32_t Low = __builtin_amdgcn_ds_bpermute(4 * Lane, (uint32_t)(uintptr_t)Own);
  const uint32_t High = __builtin_amdgcn_ds_bpermute(4 * Lane, (uint32_t)((uintptr_t)Own >> 32));
  return (const char *)((uintptr_t)High << 32 | Low);
}

/// The instruction puts one word of each lane next to that of the lane before. So the wavefront's
/// destinations must adjoin, and for wider copies the lanes fetch one another's words.
FERRY_DETAIL_INLINE int ferry_detail_start(char *To, const char *From, size_t Bytes) {
  const uint32_t Lanes = __builtin_amdgcn_wavefrontsize();
  const uint32_t Lane =
      __builtin_amdgcn_mbcnt_hi(Lanes == 64 ? ~0U : 0, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  const uint32_t Words = (uint32_t)(Bytes / 4);
  const int32_t Start = (int32_t)((uint32_t)(uintptr_t)To - 4 * Words * Lane);
  const int32_t CommonStart = (int32_t)__builtin_amdgcn_readfirstlane((uint32_t)Start);
  const uint32_t CommonWords = __builtin_amdgcn_readfirstlane(Words);
  const int Fits = __builtin_amdgcn_is_shared(FERRY_DETAIL_FLAT(To)) &&
                   !__builtin_amdgcn_is_shared(FERRY_DETAIL_FLAT(From)) &&
                   !__builtin_amdgcn_is_private(FERRY_DETAIL_FLAT(From)) &&
                   ferry_detail_is_aligned(To, From, Bytes, 4) && Start == CommonStart &&
                   Start >= 0 && Words == CommonWords;
#ifdef __GFX10__
  const int CanPermute = Lanes == 32; // A wider wavefront permutes by halves.
#else
  const int CanPermute = 1;
#endif
  const int AllFit = __builtin_popcountll(__builtin_amdgcn_ballot_w64(Fits)) == (int)Lanes;
  if (Words == 1 ? !Fits : !(AllFit && CanPermute))
    return 0;
  for (uint32_t Round = 0; Round < Words; ++Round) {
    const uint32_t Word = Round * Lanes + Lane;
    const char *Source =
        Words == 1 ? From : ferry_detail_pointer_of(Word / Words, From) + 4 * (Word % Words);
    __builtin_amdgcn_load_to_lds(FERRY_DETAIL_GLOBAL(Source),
                                 FERRY_DETAIL_SHARED((uintptr_t)(CommonStart + 4 * Round * Lanes)),
                                 4, 0, 0);
  }
  return 1;
}

#endif

/// Starts a copy. Until a wait covers it, nothing may touch the destination or write to the source.
FERRY_DETAIL_INLINE void ferry_async_copy(void *shared_dst, const void *global_src, size_t bytes) {
#if defined(FERRY_DETAIL_CP_ASYNC) || defined(FERRY_DETAIL_LOAD_TO_LDS)
  if (ferry_detail_start((char *)shared_dst, (const char *)global_src, bytes))
    return;
#endif
  ferry_detail_copy_now((char *)shared_dst, (const char *)global_src, bytes);
}

/// Closes the group of copies that this thread has started. An empty group counts too.
FERRY_DETAIL_INLINE void ferry_async_mark(void) {
#ifdef FERRY_DETAIL_CP_ASYNC
  __nvvm_cp_async_commit_group();
#endif
}

/// Returns once at most this thread's \p n newest groups are pending. Other threads need a barrier
/// after that.
FERRY_DETAIL_INLINE void ferry_async_wait(int n) {
  (void)n;
#if defined(FERRY_DETAIL_CP_ASYNC)
#define FERRY_DETAIL_WAIT_IF(Groups)                                                               \
  if (n <= (Groups))                                                                               \
    __nvvm_cp_async_wait_group(Groups);                                                            \
  else
  FERRY_DETAIL_WAIT_IF(0)
  FERRY_DETAIL_WAIT_IF(1)
  FERRY_DETAIL_WAIT_IF(2)
  FERRY_DETAIL_WAIT_IF(3)
  FERRY_DETAIL_WAIT_IF(4)
  FERRY_DETAIL_WAIT_IF(5)
  FERRY_DETAIL_WAIT_IF(6)
  __nvvm_cp_async_wait_group(7);
#undef FERRY_DETAIL_WAIT_IF
  ferry_detail_pin_accesses();
#elif defined(FERRY_DETAIL_LOAD_TO_LDS)
  // vmcnt(0). The counter is the wavefront's, and counts every access to global memory, so no other
  // value is known to mean a group.
#ifdef __GFX10__
  __builtin_amdgcn_s_waitcnt(0x3f70);
#else
  __builtin_amdgcn_s_waitcnt(0x0f70);
#endif
  ferry_detail_pin_accesses();
#endif
}

#ifdef _OPENMP
#pragma omp end declare target
#endif

#endif
