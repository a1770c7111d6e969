// Random regions, maps, updates and unmaps agree with a model of OpenMP's rules, from one thread
// and from several. Each thread has cells of its own, and all map one array of totals.
// FERRY_SEED chooses another sequence.
// Its kernels compute with cells that nothing has written, which the checker rightly reports.
// REQUIRES: threads
// UNSUPPORTED: check
// RUN: %compile -O1 %s -o %t && %run %t
#include "Inputs/model.h"

#include <sched.h>

enum { MostThreads = 4, MostSections = 4 };
enum Directive { Region, Enter, Exit, Update, Directives };

static long Totals[MostThreads];

struct Player {
  struct Model M;
  uint64_t Random;
  long *Row, Total;
  /// From one cell to the next, in longs.
  long Stride;
  int Seed, Thread, Step, HoldsTotals;
};
#define WHERE "seed %d, thread %d, step %d, cell %d", P->Seed, P->Thread, P->Step

/// Never called: the test passes the region its own lists.
void kernelSource(long Count, long *Seen, long *First, long Stride, long *Total) {
#pragma omp target
  {
    for (long Index = 0; Index < Count; ++Index) {
      long *Slot = &Seen[Index];
      long *Cell = First;
      Cell += Index * Stride;
      *Slot = *Cell;
      *Cell ^= 0x5500 + Index;
    }
    Seen[Cells] = ++*Total;
  }
}

static int below(struct Player *P, int Limit) {
  P->Random = P->Random * 6364136223846793005 + 1442695040888963407;
  return (int)((P->Random >> 33) % Limit);
}

static uint64_t oneIn(struct Player *P, int Odds, uint64_t Bits) {
  return below(P, Odds) ? 0 : Bits;
}

static long *address(struct Player *P, int Cell) { return P->Row + Cell * P->Stride; }

static void store(struct Player *P, int Cell, long Value) {
  *address(P, Cell) = P->M.Host[Cell] = Value;
  P->M.HostKnown[Cell] = 1;
}

/// A section that lies in one mapped range, or in none.
static struct Section pickSection(struct Player *P, enum Directive Kind, uint64_t Direction) {
  struct Section S = {.First = below(P, Cells), .Type = Direction};
  int Start = startOf(&P->M, S.First);
  S.End = S.First + 1;
  while (S.End < Cells && startOf(&P->M, S.End) == Start && below(P, 4))
    ++S.End;
  if (Kind != Update) {
    S.Type &= ~oneIn(P, 4, To);
    S.Type &= ~oneIn(P, 4, From);
    S.Type |= oneIn(P, 5, Always);
    S.Type |= Kind == Exit && !below(P, 3) ? Delete : oneIn(P, Kind == Exit ? 2 : 6, Hold);
  }
  if (Start >= 0)
    S.Type |= oneIn(P, 4, Present);
  else if (Kind == Region || Kind == Enter)
    create(&P->M, &S);
  return S;
}

static int pickList(struct Player *P, enum Directive Kind, struct Section *List) {
  uint64_t Directions[] = {To | From, To, From, below(P, 2) ? To : From};
  int Count = 1 + below(P, MostSections);
  for (int At = 0; At < Count; ++At)
    List[At] = pickSection(P, Kind, Directions[Kind]);
  if (Kind != Region && Kind != Enter)
    return Count;

  // The last item may become one that finds its storage in another way.
  struct Section *Last = &List[Count - 1];
  struct Range *R = rangeOf(&P->M, Last->First);
  if (Count > 1 && !R->IsNew && !below(P, 6)) {
    Last->End = Last->First;
  } else if (Count > 1 && !R->IsNew && R->End < Cells && startOf(&P->M, R->End) < 0 &&
             !below(P, 3)) {
    Last->End = R->End + 1;
    Last->Type |= Implicit;
  }
  if (below(P, 2)) {
    struct Section Pointer = {List[0].First, 0, below(P, Cells), Attach | oneIn(P, 5, Always)};
    store(P, Pointer.Pointer, (long)address(P, Pointer.First));
    List[Count++] = Pointer;
  }
  return Count;
}

static void addSection(struct Player *P, struct Items *Into, struct Section S) {
  long *Begin = address(P, S.First);
  if (S.Type & Attach)
    addItem(Into, address(P, S.Pointer), Begin, sizeof Begin, S.Type);
  else
    addItem(Into, Begin, Begin, (S.End - S.First) * P->Stride * sizeof(long), S.Type);
}

struct Call {
  enum Directive Kind;
  struct Items *List;
  int NoWait;
};

static void issue(void *Argument) {
  struct Call *C = Argument;
  DataEntry *Blocking[] = {NULL, __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper,
                           __tgt_target_data_update_mapper};
  DeferredDataEntry *Deferred[] = {NULL, __tgt_target_data_begin_nowait_mapper,
                                   __tgt_target_data_end_nowait_mapper,
                                   __tgt_target_data_update_nowait_mapper};
  if (C->Kind == Region)
    runRegion(regionIn("kernelSource"), C->List, C->NoWait);
  else if (C->NoWait)
    Deferred[C->Kind](NULL, DefaultDevice, ITEMS(C->List), NULL, NULL, 0, NULL, 0, NULL);
  else
    runData(Blocking[C->Kind], C->List);
}

static void run(struct Player *P, enum Directive Kind, struct Items *List) {
  struct Call C = {Kind, List, !below(P, 8)};
  if (C.NoWait)
    runDeferred(issue, &C);
  else
    issue(&C);
}

static void playRegion(struct Player *P, const struct Section *List, int Count) {
  long Seen[Cells + 1];
  struct Section Touched = List[0];
  struct Items Made = {0};
  addValue(&Made, Touched.End - Touched.First);
  addItem(&Made, Seen, Seen, sizeof Seen, Parameter | From);
  Touched.Type |= Parameter;
  addSection(P, &Made, Touched);
  addValue(&Made, P->Stride);
  addItem(&Made, &Totals[P->Thread], Totals, sizeof Totals, Parameter | To | From);
  for (int At = 1; At < Count; ++At)
    addSection(P, &Made, List[At]);
  run(P, Region, &Made);

  enter(&P->M, List, Count);
  for (int Cell = Touched.First; Cell < Touched.End; ++Cell) {
    if (P->M.DeviceKnown[Cell])
      EXPECT_EQ(Seen[Cell - Touched.First], P->M.Device[Cell], WHERE, Cell);
    P->M.Device[Cell] = Seen[Cell - Touched.First] ^ (0x5500 + Cell - Touched.First);
    P->M.DeviceKnown[Cell] = 1;
  }
  EXPECT_EQ(Seen[Cells], ++P->Total, WHERE, -1);
  leave(&P->M, List, Count);
}

static void playData(struct Player *P, enum Directive Kind, const struct Section *List, int Count) {
  struct Items Made = {0};
  for (int At = 0; At < Count; ++At)
    addSection(P, &Made, List[At]);
  if (Kind == (P->HoldsTotals ? Exit : Enter) && !below(P, 3)) {
    addItem(&Made, Totals, Totals, sizeof Totals, Kind == Enter ? To : From);
    P->HoldsTotals ^= 1;
  }
  memset(P->M.JustAttached, 0, Cells);
  run(P, Kind, &Made);
  (Kind == Enter ? enter : Kind == Exit ? leave : update)(&P->M, List, Count);
  struct Section Last = List[Count - 1];
  if (Last.Type & Attach && P->M.JustAttached[Last.Pointer]) {
    P->M.Device[Last.Pointer] = (long)omp_get_mapped_ptr(address(P, Last.First), 0);
    P->M.DeviceKnown[Last.Pointer] = 1;
  }
}

static void compare(struct Player *P, int Inspected) {
  for (int Cell = 0; Cell < Cells; ++Cell) {
    if (P->M.HostKnown[Cell])
      EXPECT_EQ(*address(P, Cell), P->M.Host[Cell], WHERE, Cell);
    long *OnDevice = omp_get_mapped_ptr(address(P, Cell), 0), Value = 0;
    EXPECT_EQ(OnDevice != NULL, startOf(&P->M, Cell) >= 0, WHERE, Cell);
    if (!OnDevice || !P->M.DeviceKnown[Cell] || !(Cell == Inspected || P->M.JustAttached[Cell]))
      continue;
    omp_target_memcpy(&Value, OnDevice, sizeof Value, 0, 0, omp_get_initial_device(), 0);
    EXPECT_EQ(Value, P->M.Device[Cell], WHERE, Cell);
  }
}

static void play(struct Player *P, int Steps) {
  for (P->Step = 0; P->Step < Steps; ++P->Step) {
    for (int Cell = below(P, 4); Cell < Cells; Cell += 4)
      store(P, Cell, below(P, 1 << 30));
    // Exits outnumber entries, or soon everything would be mapped for good.
    enum Directive Kind = below(P, 4) ? below(P, Directives) : Exit;
    struct Section List[MostSections + 1];
    int Count = pickList(P, Kind, List);
    if (Kind == Region)
      playRegion(P, List, Count);
    else
      playData(P, Kind, List, Count);
    compare(P, below(P, Cells));
  }
  for (int Cell = 0; Cell < Cells; ++Cell)
    while (rangeOf(&P->M, Cell))
      playData(P, Exit, (struct Section[]){{Cell, Cell + 1, 0, Delete}, {Cell, Cell + 1, 0, Hold}},
               2);
  compare(P, 0);
  if (P->HoldsTotals) {
#pragma omp target exit data map(from : Totals)
  }
}

/// Touches only the totals, so that they come and go all the time, and threads meet them halfway.
static void contend(struct Player *P, int Steps) {
  struct Section Nothing = {0};
  for (P->Step = 0; P->Step < Steps; ++P->Step) {
    int Holds = below(P, 2);
#pragma omp target enter data map(to : Totals) if (Holds)
    if (!Holds || below(P, 2))
      playRegion(P, &Nothing, 1);
#pragma omp target exit data map(from : Totals) if (Holds)
    if (below(P, 2))
      sched_yield();
  }
}

static void playRound(void Play(struct Player *, int), int Seed, int Threads, long Stride,
                      int Steps) {
  static struct Player Players[MostThreads];
  long *Rows = calloc(Threads * Cells * Stride, sizeof(long));
  memset(Totals, 0, sizeof Totals);
#pragma omp parallel for num_threads(Threads)
  for (int Thread = 0; Thread < Threads; ++Thread) {
    Players[Thread] = (struct Player){.Random = (Seed * 64ULL + Threads * 8 + Thread) * Stride,
                                      .Row = Rows + Thread * Cells * Stride,
                                      .Stride = Stride,
                                      .Seed = Seed,
                                      .Thread = Thread};
    Play(&Players[Thread], Steps);
  }
  EXPECT(!omp_target_is_present(Totals, 0), "seed %d", Seed);
  for (int Thread = 0; Thread < Threads; ++Thread)
    EXPECT_EQ(Totals[Thread], Players[Thread].Total, "seed %d, thread %d", Seed, Thread);
  free(Rows);
}

int main(void) {
  const char *Chosen = getenv("FERRY_SEED");
  int Seed = Chosen ? (int)strtol(Chosen, NULL, 10) : 1;
  // Wide cells make copies too large to stage, and mappings that span parts of the table.
  enum { Wide = 6 << 10 };
  playRound(play, Seed, 1, 1, 1500);
  playRound(play, Seed, 1, Wide, 150);
  playRound(play, Seed, MostThreads, 1, 400);
  playRound(play, Seed, MostThreads, Wide, 40);
  playRound(contend, Seed, 2, 1, 600);
  playRound(contend, Seed, 3, 1, 300);
}
