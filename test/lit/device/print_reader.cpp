// The host's side of the print ring, in the states that a kernel cannot be made to leave it in.
// REQUIRES: once
// RUN: %compile-cxx -O1 -I%source -I%source/include %s %source/support/print_reader.cpp -o %t
// RUN: %t | FileCheck %s --match-full-lines
#include "support/print_reader.h"

#include "../Inputs/expect.h"

#include <string>

using ferry::services::PrintRing;
using namespace std::string_literals;

static PrintRing Ring;

static void finish(uint64_t Slot, const std::string &Record) {
  for (size_t I = 0; I < Record.size(); ++I)
    Ring.Contents[(Slot * PrintRing::SlotBytes + I) % PrintRing::Capacity] = Record[I];
  Ring.RecordBytes[Slot % PrintRing::SlotCount] = Record.size();
  Ring.HasNews = 1;
}

int main() {
  constexpr uint64_t Last = 3 * PrintRing::SlotCount - 1;
  Ring.FirstBusySlot = Last;
  ferry::PrintReader Reader(Ring);

  // A record that is unfinished keeps its room, but does not hold up later ones.
  // CHECK: second
  // CHECK-NEXT: third
  finish(Last + 3, "third\n\0"s);
  finish(Last + 2, "second\n\0"s);
  Reader.drain();
  EXPECT_EQ(Ring.FirstBusySlot, Last, "behind an unfinished record");

  // It goes round the ring's end.
  // CHECK-NEXT: {{a+}} first
  finish(Last, std::string(300, 'a') + " %s\n\0first\0"s);
  Reader.drain();
  EXPECT_EQ(Ring.FirstBusySlot, Last + 4, "once all are printed");

  // A field of a gibibyte is refused, not allocated.
  // CHECK-NEXT: [cannot print %999999999d of this value]
  finish(Last + 4, "%999999999d\n\0"s + std::string(8, '\0'));
  Reader.drain();
  Ring.FirstBusySlot = Last + 4;

  // A record may end anywhere, or claim any length.
  // CHECK-NEXT: short
  // CHECK-NEXT: ferry: warning: this output is cut off;{{.*}}
  // CHECK-EMPTY:
  // CHECK-NEXT: ferry: warning: this output is cut off;{{.*}}
  // CHECK-NEXT: long
  finish(Last + 4, "short %d %s\n\0abc"s);
  finish(Last + 5, "no end");
  finish(Last + 6, "long\n\0"s);
  Ring.RecordBytes[(Last + 6) % PrintRing::SlotCount] = UINT32_MAX;
  Reader.drain();
}
