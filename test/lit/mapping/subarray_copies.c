// omp_target_memcpy_rect moves the right elements for every way in which rows can be whole or cut,
// and makes one copy where the device's side is one piece.
// UNSUPPORTED: eager
// RUN: %compile -O1 %s -o %t && %run %t
// RUN: %if simulated && nvidia %{ env FERRY_SIM_RECORD=%t.json %run %t count && FileCheck %s --input-file=%t.json %}
// CHECK: "cuMemcpyDtoDAsync":1,
// CHECK-SAME: "cuMemcpyDtoHAsync":1,
// CHECK-SAME: "cuMemcpyHtoDAsync":2,
#include "../Inputs/expect.h"

#include <string.h>

enum { Rank = 3, Side = 3, Count = Side * Side * Side, Bytes = Count * sizeof(short) };
static const size_t Origin[Rank], Cube[Rank] = {Side, Side, Side};

static size_t indexOf(const size_t *At, const size_t *Offsets, const size_t *Extents) {
  size_t Index = 0;
  for (int Axis = 0; Axis < Rank; ++Axis)
    Index = Index * Extents[Axis] + Offsets[Axis] + At[Axis];
  return Index;
}

/// Copies a block of the cube's to an array whose dimensions fit it where \p Tight has a bit.
static void check(const size_t *Volume, int Tight, int ToDevice, int FromDevice) {
  int Host = omp_get_initial_device();
  size_t ToExtents[Rank], ToOffsets[Rank], FromOffsets[Rank], At[Rank];
  for (int Axis = 0; Axis < Rank; ++Axis) {
    ToExtents[Axis] = Tight >> Axis & 1 ? Volume[Axis] : Side;
    ToOffsets[Axis] = (ToExtents[Axis] - Volume[Axis] + 1) / 2;
    FromOffsets[Axis] = Side - Volume[Axis];
  }
  short Source[Count], Wanted[Count] = {0}, Got[Count];
  for (int Index = 0; Index < Count; ++Index)
    Source[Index] = Index + 1;
  for (At[0] = 0; At[0] < Volume[0]; ++At[0])
    for (At[1] = 0; At[1] < Volume[1]; ++At[1])
      for (At[2] = 0; At[2] < Volume[2]; ++At[2])
        Wanted[indexOf(At, ToOffsets, ToExtents)] = Source[indexOf(At, FromOffsets, Cube)];

  void *To = omp_target_alloc(Bytes, ToDevice), *From = omp_target_alloc(Bytes, FromDevice);
  omp_target_memset(To, 0, Bytes, ToDevice);
  omp_target_memcpy(From, Source, Bytes, 0, 0, FromDevice, Host);
  EXPECT(!omp_target_memcpy_rect(To, From, sizeof(short), Rank, Volume, ToOffsets, FromOffsets,
                                 ToExtents, Cube, ToDevice, FromDevice),
         "a copy");
  omp_target_memcpy(Got, To, Bytes, 0, 0, Host, ToDevice);
  EXPECT(!memcmp(Got, Wanted, Bytes), "%zu x %zu x %zu, tight %d, from device %d to %d", Volume[0],
         Volume[1], Volume[2], Tight, FromDevice, ToDevice);
  omp_target_free(To, ToDevice);
  omp_target_free(From, FromDevice);
}

static void makeFourCopies(int Host) {
  static short Data[Count];
  const size_t Planes[] = {2, Side, Side}, Block[] = {Side, 2, 2};
  void *One = omp_target_alloc(Bytes, 0), *Other = omp_target_alloc(Bytes, 0);
  omp_target_memcpy_rect(One, Data, 2, Rank, Planes, Origin, Origin, Cube, Cube, 0, Host);
  omp_target_memcpy_rect(Other, One, 2, Rank, Planes, Origin, Origin, Cube, Cube, 0, 0);
  omp_target_memcpy_rect(One, Data, 2, Rank, Block, Origin, Origin, Block, Cube, 0, Host);
  omp_target_memcpy_rect(Data, One, 2, Rank, Block, Origin, Origin, Cube, Block, Host, 0);
}

int main(int Arguments, char **Words) {
  (void)Words;
  int Host = omp_get_initial_device();
  if (Arguments > 1) {
    makeFourCopies(Host);
    return 0;
  }
  for (int Shape = 0; Shape < Count; ++Shape)
    for (int Tight = 0; Tight < 1 << Rank; ++Tight) {
      const size_t Volume[] = {Shape / 9 + 1, Shape / 3 % 3 + 1, Shape % 3 + 1};
      check(Volume, Tight, 0, Host);
      check(Volume, Tight, Host, 0);
      check(Volume, Tight, 0, 0);
    }
}
