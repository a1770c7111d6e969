// For tests that make a construct's lists themselves, as a compiler would.
#pragma once

#include "../../Inputs/expect.h"

#include <stdint.h>
#include <string.h>

enum {
  To = 0x1,
  From = 0x2,
  Always = 0x4,
  Delete = 0x8,
  PointerAndObject = 0x10,
  Parameter = 0x20,
  Private = 0x80,
  Literal = 0x100,
  Implicit = 0x200,
  Present = 0x1000,
  Hold = 0x2000,
  Attach = 0x4000,
};
#define MEMBER_OF(Position) ((uint64_t)(Position) << 48)

enum { DefaultDevice = -1, MostItems = 13 };

struct Items {
  int32_t Count;
  void *Bases[MostItems], *Begins[MostItems];
  int64_t Sizes[MostItems];
  uint64_t Types[MostItems];
};
#define ITEMS(List) (List)->Count, (List)->Bases, (List)->Begins, (List)->Sizes, (List)->Types

static inline void addItem(struct Items *List, void *Base, void *Begin, int64_t Bytes,
                           uint64_t Type) {
  EXPECT(List->Count < MostItems, "room for an item");
  int At = List->Count++;
  List->Bases[At] = Base;
  List->Begins[At] = Begin;
  List->Sizes[At] = Bytes;
  List->Types[At] = Type;
}

static inline void addValue(struct Items *List, intptr_t Value) {
  addItem(List, (void *)Value, (void *)Value, sizeof Value, Parameter | Literal);
}

struct KernelArguments {
  uint32_t Version, Count;
  void **Bases, **Begins;
  int64_t *Sizes;
  uint64_t *Types;
  void **Names, **Mappers;
  uint64_t TripCount, NoWait;
  uint32_t Teams[3], Threads[3], SharedBytes;
};

static inline struct KernelArguments kernelArguments(struct Items *List, int NoWait) {
  struct KernelArguments Made = {3, ITEMS(List), NULL, NULL, 0, NoWait, {UINT32_MAX}, {0}, 0};
#if __clang_major__ >= 23
  Made.Version = 5;
  addValue(List, 0); // The launch environment's place.
  --List->Count;
  ++Made.Count;
#endif
  return Made;
}

struct OffloadEntry {
#if __clang_major__ >= 20
  uint64_t Header[2];
#endif
  void *Address;
  const char *Name;
  uint64_t Rest[__clang_major__ >= 20 ? 3 : 2];
};
#if __clang_major__ >= 21
#define ENTRY_SECTION "llvm_offload_entries"
#else
#define ENTRY_SECTION "omp_offloading_entries"
#endif
extern struct OffloadEntry FirstEntry[] __asm__("__start_" ENTRY_SECTION),
    EndOfEntries[] __asm__("__stop_" ENTRY_SECTION);

/// The id of the target region that is written in \p Function.
static inline void *regionIn(const char *Function) {
  for (struct OffloadEntry *Entry = FirstEntry;; ++Entry) {
    EXPECT(Entry != EndOfEntries, "a region in %s", Function);
    if (strstr(Entry->Name, Function))
      return Entry->Address;
  }
}

#define ITEM_PARAMETERS int32_t, void **, void **, int64_t *, uint64_t *
typedef void DataEntry(void *Place, int64_t Device, ITEM_PARAMETERS, void **Names, void **Mappers);
DataEntry __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper,
    __tgt_target_data_update_mapper;
typedef void DeferredDataEntry(void *, int64_t, ITEM_PARAMETERS, void **, void **, int32_t, void *,
                               int32_t, void *);
DeferredDataEntry __tgt_target_data_begin_nowait_mapper, __tgt_target_data_end_nowait_mapper,
    __tgt_target_data_update_nowait_mapper;
int __tgt_target_kernel(void *Place, int64_t Device, int32_t Teams, int32_t Threads, void *Region,
                        struct KernelArguments *);

static inline void runData(DataEntry *Entry, struct Items *List) {
  Entry(NULL, DefaultDevice, ITEMS(List), NULL, NULL);
}

static inline void runRegion(void *Region, struct Items *List, int NoWait) {
  struct KernelArguments Arguments = kernelArguments(List, NoWait);
  EXPECT_EQ(__tgt_target_kernel(NULL, DefaultDevice, -1, 0, Region, &Arguments), 0, "offloading");
}

struct TargetTask {
  void *Shared, *Entry, *Reserved[3];
  void (*Body)(void *);
  void *Argument;
};
int32_t __kmpc_global_thread_num(void *Place);
struct TargetTask *__kmpc_omp_target_task_alloc(void *Place, int32_t Thread, int32_t Flags,
                                                size_t Bytes, size_t SharedBytes,
                                                int32_t (*Entry)(int32_t, struct TargetTask *),
                                                int64_t Device);
int32_t __kmpc_omp_task(void *Place, int32_t Thread, struct TargetTask *);

static inline int32_t enterTargetTask(int32_t Thread, struct TargetTask *Task) {
  (void)Thread;
  Task->Body(Task->Argument);
  return 0;
}

/// Runs \p Body as the target task of a nowait construct, and waits for it.
static inline void runDeferred(void (*Body)(void *), void *Argument) {
  int32_t Thread = __kmpc_global_thread_num(NULL);
  struct TargetTask *Task = __kmpc_omp_target_task_alloc(NULL, Thread, 1, sizeof *Task, 0,
                                                         enterTargetTask, DefaultDevice);
  Task->Body = Body;
  Task->Argument = Argument;
  __kmpc_omp_task(NULL, Thread, Task);
#pragma omp taskwait
}
