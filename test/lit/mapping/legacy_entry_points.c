// The entry points that clang no longer calls still map and launch, with a kernel of clang's and
// with a plain one that takes no launch environment.
// UNSUPPORTED: eager
// RUN: %compile -O1 %s -o %t && %run %t
// RUN: %if gpu %{ env FERRY_LOG=on %run %t 2>&1 | FileCheck %s %}
// RUN: %if host %{ %run %t requires %}
#include "Inputs/abi.h"

#define DEPENDENCE_PARAMETERS int32_t, void *, int32_t, void *
#define NAMED_PARAMETERS void *, int64_t, void *, ITEM_PARAMETERS, void **, void **
typedef void Data(int64_t, ITEM_PARAMETERS),
    DataLater(int64_t, ITEM_PARAMETERS, DEPENDENCE_PARAMETERS);
Data __tgt_target_data_begin, __tgt_target_data_end, __tgt_target_data_update;
DataLater __tgt_target_data_begin_nowait, __tgt_target_data_end_nowait,
    __tgt_target_data_update_nowait;
int __tgt_target(int64_t, void *, ITEM_PARAMETERS);
int __tgt_target_nowait(int64_t, void *, ITEM_PARAMETERS, DEPENDENCE_PARAMETERS);
int __tgt_target_teams(int64_t, void *, ITEM_PARAMETERS, int32_t, int32_t);
int __tgt_target_teams_nowait(int64_t, void *, ITEM_PARAMETERS, int32_t, int32_t,
                              DEPENDENCE_PARAMETERS);
int __tgt_target_mapper(NAMED_PARAMETERS);
int __tgt_target_nowait_mapper(NAMED_PARAMETERS, DEPENDENCE_PARAMETERS);
int __tgt_target_teams_mapper(NAMED_PARAMETERS, int32_t, int32_t);
int __tgt_target_teams_nowait_mapper(NAMED_PARAMETERS, int32_t, int32_t, DEPENDENCE_PARAMETERS);
int __tgt_target_kernel_nowait(void *, int64_t, int32_t, int32_t, void *, struct KernelArguments *,
                               DEPENDENCE_PARAMETERS);
void __kmpc_push_target_tripcount(int64_t, uint64_t);
void __kmpc_push_target_tripcount_mapper(void *, int64_t, uint64_t);
void __tgt_register_requires(int64_t);

/// Never called: the test passes the region its own lists.
void kernelSource(long *Counter) {
#pragma omp target teams distribute parallel for
  for (int Once = 0; Once < 1; ++Once)
    ++*Counter;
}

#pragma omp begin declare target device_type(nohost)
#if defined(__NVPTX__) || defined(__AMDGCN__)
__attribute__((device_kernel, used)) void plainKernel(long *Counter) { *Counter += 100; }
#endif
#pragma omp end declare target

static char PlainId;
__attribute__((used, section("llvm_offload_entries"),
               aligned(8))) static const struct OffloadEntry PlainEntry = {
    .Version = 1, .Kind = 1, .Address = &PlainId, .Name = "plainKernel"};

static long Counter;

static struct Items *counter(uint64_t Type) {
  static struct Items List;
  List.Count = 0;
  addItem(&List, &Counter, &Counter, sizeof Counter, Type);
  return &List;
}

int main(int Count, char **Words) {
  (void)Words;
  void *Id = regionIn("kernelSource");
  if (Count > 1) {
    __tgt_register_requires(8);
    __tgt_target(0, Id, ITEMS(counter(Parameter)));
    EXPECT_EQ(Counter, 1, "unified_shared_memory needs no copy");
    return 0;
  }
  int IsGpu = targetIsGpu();
  struct Items *List = counter(To);
  __tgt_target_data_begin(0, ITEMS(List));
  __tgt_target_data_begin_nowait(0, ITEMS(List), 0, NULL, 0, NULL);
  counter(Parameter | To | From);
  struct KernelArguments Arguments = kernelArguments(List, 1);
  // CHECK: copy in data, 8 bytes
  // CHECK-COUNT-4: launch {{.*}} blocks=1 threads=
  int Declined = __tgt_target(0, Id, ITEMS(List));
  Declined |= __tgt_target_nowait(0, Id, ITEMS(List), 0, NULL, 0, NULL);
  Declined |= __tgt_target_mapper(NULL, 0, Id, ITEMS(List), NULL, NULL);
  Declined |= __tgt_target_nowait_mapper(NULL, 0, Id, ITEMS(List), NULL, NULL, 0, NULL, 0, NULL);
  // CHECK-NEXT: blocks=2 threads=3
  Declined |= __tgt_target_teams(0, Id, ITEMS(List), 2, 3);
  // CHECK-NEXT: blocks=3 threads=4
  Declined |= __tgt_target_teams_nowait(0, Id, ITEMS(List), 3, 4, 0, NULL, 0, NULL);
  // CHECK-NEXT: blocks=7 threads=5
  __kmpc_push_target_tripcount(0, 35);
  Declined |= __tgt_target_teams_mapper(NULL, 0, Id, ITEMS(List), NULL, NULL, 0, 5);
  // CHECK-NEXT: blocks=2 threads=6
  __kmpc_push_target_tripcount_mapper(NULL, 0, 12);
  Declined |= __tgt_target_teams_nowait_mapper(NULL, 0, Id, ITEMS(List), NULL, NULL, 0, 6, 0, NULL,
                                               0, NULL);
  Declined |= __tgt_target_kernel_nowait(NULL, 0, -1, 0, Id, &Arguments, 0, NULL, 0, NULL);
  if (IsGpu) // In the host device's image, clang hides every function but its own kernels.
    Declined |= __tgt_target(0, &PlainId, ITEMS(List));
  EXPECT(!Declined && !Counter, "the regions ran on the device's copy");
  EXPECT(__tgt_target(omp_get_initial_device(), Id, ITEMS(List)), "the host runs its own version");

  counter(From);
  __tgt_target_data_update(0, ITEMS(List));
  EXPECT_EQ(Counter, IsGpu ? 109 : 9, "an update");

  omp_depend_t Writer = NULL;
#pragma omp depobj(Writer) depend(inout : Counter)
#pragma omp target map(Counter) nowait depend(depobj : Writer)
  Counter = 7;
  __tgt_target_data_update_nowait(0, ITEMS(List), 1, Writer, 0, NULL);
  EXPECT_EQ(Counter, 7, "an update after its dependence");
  Counter = 0;
  __tgt_target_data_end(0, ITEMS(List));
  EXPECT_EQ(Counter, 0, "one reference is left");
  __tgt_target_data_end_nowait(0, ITEMS(List), 0, NULL, 0, NULL);
  EXPECT(Counter == 7 && !omp_target_is_present(&Counter, 0), "the last reference");
}
