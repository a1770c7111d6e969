// Allocators keep their traits, and the affinity routines and the `error` directive print.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile -O2 %s -o %t
// RUN: %run %t | FileCheck %s
// RUN: not --crash %run %t fatal | FileCheck %s --check-prefixes=CHECK,FATAL
// RUN: not --crash %run %t abort | FileCheck %s --check-prefixes=CHECK,ABORT
#include "Inputs/require.h"

#include <string.h>

static omp_allocator_handle_t pool(omp_uintptr_t Fallback, omp_allocator_handle_t Next) {
  omp_alloctrait_t Traits[] = {{omp_atk_alignment, 256},
                               {omp_atk_pool_size, 100},
                               {omp_atk_fallback, Fallback},
                               {omp_atk_fb_data, Next}};
  return omp_init_allocator(omp_default_mem_space, Next ? 4 : 3, Traits);
}

static int isAligned(void *Block, int To) { return Block && (uintptr_t)escape(Block) % To == 0; }

static void allocators(void) {
  const omp_allocator_handle_t Small = pool(omp_atv_null_fb, omp_null_allocator);
  const omp_allocator_handle_t Chained = pool(omp_atv_allocator_fb, Small);
  char *First = omp_alloc(80, Chained), *Second = omp_calloc(8, 10, Chained);
  REQUIRE(isAligned(First, 256) && isAligned(Second, 256) && Second[0] == 0 && Second[79] == 0);
  REQUIRE(!omp_alloc(80, Chained) && !omp_alloc(21, Small) && !omp_alloc(0, Small));
  omp_free(Second, omp_null_allocator);

  First[79] = 5;
  REQUIRE(!omp_realloc(First, 101, omp_null_allocator, omp_null_allocator));
  First = omp_realloc(First, 100, Small, Chained);
  REQUIRE(isAligned(First, 256) && First[79] == 5 && !omp_alloc(1, Small));
  REQUIRE(!omp_realloc(First, 0, Small, Small));

  const omp_allocator_handle_t Spilling = pool(omp_atv_default, omp_null_allocator);
  omp_set_default_allocator(Spilling);
  First = omp_alloc(200, omp_null_allocator);
  Second = omp_aligned_calloc(1024, 1, 3, omp_low_lat_mem_alloc);
  REQUIRE(isAligned(First, 256) && isAligned(Second, 1024));
  REQUIRE(!omp_calloc(1UL << 40, 1UL << 40, omp_default_mem_alloc));
  REQUIRE(!pool(omp_atv_allocator_fb, omp_null_allocator) && !pool(99, Small));
  omp_free(First, Spilling);
  omp_free(Second, omp_low_lat_mem_alloc);
  omp_destroy_allocator(Spilling);
  omp_destroy_allocator(Chained);
  omp_destroy_allocator(Small);
}

static void affinity(void) {
  REQUIRE(omp_get_proc_bind() == omp_proc_bind_false && omp_get_place_num() == -1);
  REQUIRE(omp_get_num_places() == 0 && omp_get_partition_num_places() == 0);
  omp_set_affinity_format("%0.3n|%4N|%.3{nesting_level}|%a|%H|%%");
  char Text[8];
  REQUIRE(omp_get_affinity_format(Text, sizeof(Text)) == 37 && !strcmp(Text, "%0.3n|%"));
  REQUIRE(omp_capture_affinity(Text, sizeof(Text), "%a/%T") == 4 && !strcmp(Text, "-1/1"));
  // CHECK: {{^}}011|12  |  1|0|undefined|%{{$}}
#pragma omp parallel num_threads(12)
#pragma omp masked filter(11)
  omp_display_affinity(NULL);
}

int main(int Count, char **Arguments) {
  const char Case = Count > 1 ? Arguments[1][0] : 0;
#pragma omp target parallel num_threads(20)
  allocators();
  EXPECT_NO_FAULT("allocators");

#pragma omp target
  {
    affinity();
    REQUIRE(omp_get_max_teams() == 0);
    omp_set_num_teams(3);
    omp_set_teams_thread_limit(4);
    REQUIRE(omp_get_max_teams() == 3 && omp_get_teams_thread_limit() == 4);
    // CHECK: OMP_SCHEDULE='STATIC,1'
    omp_display_env(0);
    // CHECK: ferry: warning: {{.*}}routines.c:[[@LINE+1]]: mind the gap
#pragma omp error at(execution) severity(warning) message("mind the gap")
  }
  EXPECT_NO_FAULT("routines");
  fflush(stdout);

#pragma omp target
  if (Case == 'f') {
    // FATAL: ferry: error: {{.*}}routines.c:[[@LINE+1]]: the program reached an error directive
#pragma omp error at(execution)
  } else if (Case == 'a') {
    // ABORT: ferry: error: an allocator whose fallback is abort_fb has no room for 101 bytes
    omp_alloc(101, pool(omp_atv_abort_fb, omp_null_allocator));
  }
}
