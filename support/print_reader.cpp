#include "support/print_reader.h"

#include "support/print_format.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

namespace ferry {
namespace {

using services::PrintRing;

constexpr size_t MostText = 16 << 20;
constexpr int64_t WidestField = 1 << 20;

/// Turns one record into text. It trusts nothing in it: a kernel can overwrite the ring.
class RecordFormatter {
public:
  explicit RecordFormatter(const std::string &Record) : Record(Record) {}

  std::string text() && {
    const char *Rest = takeString();
    for (PrintConversion Next = nextConversion(Rest); Next.Start; Next = nextConversion(Rest)) {
      if (IsCutOff)
        break;
      if (Text.size() > MostText)
        return Text + "\nferry: warning: this output is cut off; a kernel's printf gives 16 MiB, "
                      "so split the call\n";
      Text.append(Rest, Next.Start);
      convert(Next);
      Rest = Next.End;
    }
    if (IsCutOff)
      return Text + "\nferry: warning: this output is cut off; a kernel's printf takes 1 MiB of "
                    "format and arguments, so split the call\n";
    return Text + Rest;
  }

private:
  const char *takeString() {
    const char *String = Record.c_str() + std::min(Offset, Record.size());
    Offset += std::strlen(String) + 1;
    IsCutOff = Offset > Record.size();
    return String;
  }

  uint64_t takeNumber() {
    uint64_t Bits = 0;
    Offset += sizeof(Bits);
    IsCutOff = Offset > Record.size();
    if (!IsCutOff)
      std::memcpy(&Bits, &Record[Offset - sizeof(Bits)], sizeof(Bits));
    return Bits;
  }

  void convert(const PrintConversion &Conversion) {
    Specification.assign(Conversion.Start, Conversion.End);
    Stars.clear();
    for (const bool Taken : {Conversion.TakesWidth, Conversion.TakesPrecision})
      if (Taken)
        Stars.push_back(int(takeNumber()));
    const int64_t Precision = Conversion.TakesPrecision ? Stars.back() : Conversion.Precision;
    // A string's precision only shortens it.
    IsTooWide = std::max<int64_t>(
                    Conversion.TakesWidth ? std::abs(int64_t{Stars.front()}) : Conversion.Width,
                    Conversion.Argument == PrintArgument::String ? 0 : Precision) > WidestField;
    switch (Conversion.Argument) {
    case PrintArgument::Int:
      return append(int(takeNumber()));
    case PrintArgument::Long:
      return append(takeNumber());
    case PrintArgument::Double:
      return append(std::bit_cast<double>(takeNumber()));
    case PrintArgument::Pointer:
      return append(reinterpret_cast<void *>(takeNumber()));
    case PrintArgument::String:
      return append(takeString());
    case PrintArgument::Unsupported:
      takeNumber();
      Text += "[a kernel cannot print " + Specification + "]";
      return;
    case PrintArgument::None:
      Text += Specification == "%%" ? "%" : Specification;
    }
  }

  template <typename T> void append(T Value) {
    // Part of a string is still right.
    if (IsCutOff && !std::is_same_v<T, const char *>)
      return;
    if (Stars.empty())
      appendFormatted(Value);
    else if (Stars.size() == 1)
      appendFormatted(Stars[0], Value);
    else
      appendFormatted(Stars[0], Stars[1], Value);
  }

  void appendFormatted(auto... Arguments) {
    const int Length =
        IsTooWide ? -1 : std::snprintf(nullptr, 0, Specification.c_str(), Arguments...);
    if (Length < 0) {
      Text += "[cannot print " + Specification + " of this value]";
      return;
    }
    const size_t Start = Text.size();
    Text.resize(Start + Length);
    std::snprintf(&Text[Start], size_t(Length) + 1, Specification.c_str(), Arguments...);
  }

  const std::string &Record;
  size_t Offset = 0;
  bool IsCutOff = false;
  std::string Text;
  // The conversion at hand.
  std::string Specification;
  std::vector<int> Stars;
  bool IsTooWide = false;
};

struct Record {
  uint32_t Place, Bytes;
};

/// Oldest first. A thread finishes its records in order, so a search from the newest one back
/// cannot find one of them and miss an earlier one.
std::vector<Record> takeFinishedRecords(PrintRing &Ring, uint64_t FirstSlot) {
  std::vector<Record> Found;
  for (uint32_t Distance = PrintRing::SlotCount; Distance-- > 0;) {
    const uint32_t Place = (FirstSlot + Distance) % PrintRing::SlotCount;
    const std::atomic_ref Length(Ring.RecordBytes[Place]);
    if (const uint32_t Bytes = Length.load()) {
      Found.push_back({Place, std::min(Bytes, PrintRing::Capacity)});
      Length.store(0, std::memory_order_relaxed);
    }
  }
  std::ranges::reverse(Found);
  return Found;
}

std::string contentsOf(const PrintRing &Ring, Record R) {
  const uint32_t Start = R.Place * PrintRing::SlotBytes;
  const uint32_t BeforeEnd = std::min(R.Bytes, PrintRing::Capacity - Start);
  return std::string(Ring.Contents + Start, BeforeEnd).append(Ring.Contents, R.Bytes - BeforeEnd);
}

} // namespace

void PrintReader::printNews() {
  const std::lock_guard Guard(Lock);
  const std::atomic_ref HasNews(Ring.HasNews);
  if (!HasNews.load())
    return;
  Printing = true;
  HasNews = 0;

  const std::atomic_ref FirstBusySlot(Ring.FirstBusySlot);
  uint64_t Slot = FirstBusySlot.load();
  // An unfinished record holds up no later one: that may be of a kernel that has ended.
  for (const Record R : takeFinishedRecords(Ring, Slot)) {
    const std::string Text = RecordFormatter(contentsOf(Ring, R)).text();
    std::fwrite(Text.data(), 1, Text.size(), stdout);
    for (uint32_t I = 0; I < PrintRing::slotsFor(R.Bytes); ++I)
      Printed[(R.Place + I) % PrintRing::SlotCount] = true;
  }
  // The program may be about to abort because of what was just printed.
  std::fflush(stdout);

  for (; Printed[Slot % PrintRing::SlotCount]; ++Slot)
    Printed[Slot % PrintRing::SlotCount] = false;
  FirstBusySlot = Slot;
  Printing = false;
}

} // namespace ferry
