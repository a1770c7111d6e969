// AMD's vprintf. It copies its format and arguments into the print ring; the host formats them.
#include "runtime/gpu/atomic.h"
#include "runtime/gpu/libc/libc.h"
#include "runtime/gpu/libc/services.h"
#include "runtime/gpu/openmp/team.h"
#include "support/print_format.h"

using namespace ferry;
using namespace ferry::device;
using services::PrintRing;

namespace {

/// Takes a record's bytes, up to a limit. Without a ring it only counts them.
class RecordWriter {
public:
  RecordWriter(PrintRing *Ring, uint64_t FirstSlot, uint32_t Limit)
      : Ring(Ring), Start(FirstSlot % PrintRing::SlotCount * PrintRing::SlotBytes), Limit(Limit) {}

  uint32_t size() const { return Size; }

  void number(uint64_t Bits) {
    for (uint32_t Shift = 0; Shift < 64; Shift += 8)
      byte(Bits >> Shift);
  }

  /// A negative \p MaxLength sets no limit.
  void string(const char *Text, int MaxLength) {
    for (uint32_t I = 0; I != uint32_t(MaxLength) && Size < Limit && Text[I] != 0; ++I)
      byte(Text[I]);
    byte(0);
  }

  /// Stores the word that is being filled. Each store crosses the bus, so bytes do not go singly.
  void flush() {
    const uint32_t Offset = (Start + Size - 1) % PrintRing::Capacity;
    if (Ring)
      reinterpret_cast<uint64_t *>(Ring->Contents)[Offset / sizeof(Word)] = Word;
  }

private:
  void byte(uint8_t Value) {
    if (Size == Limit)
      return;
    const uint32_t Place = Size++ % sizeof(Word);
    Word = (Place == 0 ? 0 : Word) | uint64_t{Value} << 8 * Place;
    if (Place == sizeof(Word) - 1)
      flush();
  }

  PrintRing *Ring;
  uint32_t Start, Limit, Size = 0;
  uint64_t Word = 0;
};

/// Returns the number of arguments.
[[gnu::noinline]] int writeRecord(RecordWriter &Out, const char *Format, va_list Original) {
  va_list Arguments;
  va_copy(Arguments, Original);
  int Count = 0;
  const auto CopyInt = [&] {
    const int Value = va_arg(Arguments, int);
    Out.number(Value);
    ++Count;
    return Value;
  };

  Out.string(Format, -1);
  for (PrintConversion Next = nextConversion(Format); Next.Start; Next = nextConversion(Next.End)) {
    if (Next.TakesWidth)
      CopyInt();
    const int Precision = Next.TakesPrecision ? CopyInt() : Next.Precision;
    switch (Next.Argument) {
    case PrintArgument::None:
      break;
    case PrintArgument::Int:
      CopyInt();
      break;
    case PrintArgument::String: {
      const char *Text = va_arg(Arguments, const char *);
      Out.string(Text ? Text : "(null)", Precision);
      ++Count;
      break;
    }
    default:
      Out.number(va_arg(Arguments, uint64_t));
      ++Count;
    }
  }
  Out.flush();
  va_end(Arguments);
  return Count;
}

} // namespace

extern "C" {

[[gnu::weak, gnu::noinline]] int vprintf(const char *Format, va_list Arguments) {
  const services::Table Table = serviceTable();
  if (!Table.Print || !Format)
    return -1;
  PrintRing &Ring = *Table.Print;

  RecordWriter Counter(nullptr, 0, PrintRing::Capacity);
  const int Count = writeRecord(Counter, Format, Arguments);
  const uint32_t Bytes = Counter.size(), Slots = PrintRing::slotsFor(Bytes);
  const uint64_t First = relaxed::fetchAdd(*static_cast<uint64_t *>(Table.Memory), Slots);

  // The room that one lane waits for may be behind the record of another.
  bool Done = false;
  do {
    if (Done || First + Slots > relaxed::load(Ring.FirstBusySlot) + PrintRing::SlotCount)
      continue;
    gpu::fence(gpu::Scope::System);
    RecordWriter Writer(&Ring, First, Bytes);
    writeRecord(Writer, Format, Arguments);
    gpu::fence(gpu::Scope::System);
    relaxed::store(Ring.RecordBytes[First % PrintRing::SlotCount], Bytes);
    gpu::fence(gpu::Scope::System);
    relaxed::store(Ring.HasNews, 1);
    // A trap may come next, and a kernel that traps releases nothing.
    gpu::fence(gpu::Scope::System);
    Done = true;
  } while (lanesMustRetry(Done));
  return Count;
}

} // extern "C"
