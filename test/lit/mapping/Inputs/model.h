// OpenMP's mapping rules (5.2, section 5.8.3), over a row of cells that each hold one number.
#pragma once

#include "abi.h"

enum { Cells = 24 };

/// A list item: cells from First up to End. An Attach item points cell Pointer at cell First.
struct Section {
  int First, End, Pointer;
  uint64_t Type;
};

struct Range {
  /// End is zero where no range starts.
  int End, References, Holds;
  /// What the construct under way has done to it.
  int IsNew, Referenced, Held, Deleted;
};

struct Model {
  /// By first cell.
  struct Range Ranges[Cells];
  long Host[Cells], Device[Cells];
  /// Storage that nothing has been copied to holds anything, and so does what is copied from it.
  char HostKnown[Cells], DeviceKnown[Cells];
  char Attached[Cells], JustAttached[Cells];
};

/// The first cell of the mapped range that holds \p Cell, or -1.
static int startOf(const struct Model *M, int Cell) {
  for (int First = 0; First <= Cell; ++First)
    if (M->Ranges[First].End > Cell)
      return First;
  return -1;
}

static struct Range *rangeOf(struct Model *M, int Cell) {
  int First = startOf(M, Cell);
  return First < 0 ? NULL : &M->Ranges[First];
}

/// An implicit item may stick out of its range at the end.
static void copyCells(struct Model *M, const struct Section *S, int Direction) {
  for (int Cell = S->First; Cell < S->End && Cell < rangeOf(M, S->First)->End; ++Cell) {
    if (M->Attached[Cell])
      continue;
    if (Direction == To) {
      M->Device[Cell] = M->Host[Cell];
      M->DeviceKnown[Cell] = M->HostKnown[Cell];
    } else {
      M->Host[Cell] = M->Device[Cell];
      M->HostKnown[Cell] = M->DeviceKnown[Cell];
    }
  }
}

static void noteUses(struct Model *M, const struct Section *List, int Count) {
  for (int First = 0; First < Cells; ++First)
    M->Ranges[First].Referenced = M->Ranges[First].Held = M->Ranges[First].Deleted = 0;
  for (const struct Section *S = List; S < List + Count; ++S) {
    struct Range *R = rangeOf(M, S->First);
    if (!R || S->Type & Attach)
      continue;
    *(S->Type & Hold ? &R->Held : &R->Referenced) = 1;
    R->Deleted |= (S->Type & Delete) != 0;
  }
}

/// Entry's first step, which is taken as the list is made so that later items can share the range.
static void create(struct Model *M, const struct Section *S) {
  M->Ranges[S->First] = (struct Range){.End = S->End, .IsNew = 1};
  for (int Cell = S->First; Cell < S->End; ++Cell)
    M->DeviceKnown[Cell] = M->Attached[Cell] = 0;
}

static void enter(struct Model *M, const struct Section *List, int Count) {
  noteUses(M, List, Count);
  for (const struct Section *S = List; S < List + Count; ++S)
    if (S->Type & To && (rangeOf(M, S->First)->IsNew || S->Type & Always))
      copyCells(M, S, To);
  for (const struct Section *S = List; S < List + Count; ++S) {
    struct Range *Pointee = rangeOf(M, S->First), *Holder = rangeOf(M, S->Pointer);
    if (S->Type & Attach && Pointee && Holder &&
        (Pointee->IsNew || Holder->IsNew || S->Type & Always)) {
      M->Attached[S->Pointer] = M->JustAttached[S->Pointer] = 1;
      M->DeviceKnown[S->Pointer] = 0;
    }
  }
  for (struct Range *R = M->Ranges; R < M->Ranges + Cells; ++R) {
    R->References += R->Referenced;
    R->Holds += R->Held;
    R->IsNew = 0;
  }
}

static void leave(struct Model *M, const struct Section *List, int Count) {
  noteUses(M, List, Count);
  for (struct Range *R = M->Ranges; R < M->Ranges + Cells; ++R) {
    R->References = R->Deleted ? 0 : R->References - (R->Referenced && R->References);
    R->Holds -= R->Held && R->Holds;
  }
  for (const struct Section *S = List; S < List + Count; ++S) {
    struct Range *R = rangeOf(M, S->First);
    if (R && S->Type & From && (!(R->References || R->Holds) || S->Type & Always))
      copyCells(M, S, From);
  }
  for (struct Range *R = M->Ranges; R < M->Ranges + Cells; ++R)
    if (!R->References && !R->Holds)
      R->End = 0;
}

static void update(struct Model *M, const struct Section *List, int Count) {
  for (const struct Section *S = List; S < List + Count; ++S)
    if (rangeOf(M, S->First))
      copyCells(M, S, S->Type & To ? To : From);
}
