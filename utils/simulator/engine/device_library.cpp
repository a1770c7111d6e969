#include "utils/simulator/engine/device_library.h"

#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/services.h"

#include <fmt/format.h>

#include <cstdio>

namespace ferry::sim {
namespace {

constexpr uint64_t HeapGranule = 16;

uint64_t heapCost(uint64_t Bytes) { return (Bytes + HeapGranule - 1) / HeapGranule * HeapGranule; }

std::string readBoundedString(const Site &At, uint64_t Address, size_t MaxLength) {
  std::string Text;
  while (Text.size() < MaxLength) {
    char C = readValue<char>(At, Address + Text.size());
    if (!C)
      break;
    Text += C;
  }
  return Text;
}

/// Takes a format apart, and has the host's printf do each conversion.
class Formatter {
public:
  Formatter(const Site &At, std::string_view Format, uint64_t Arguments)
      : At(At), Rest(Format), NextArgument(Arguments) {}

  void run() {
    while (!Rest.empty()) {
      Output += take(Rest.find('%'));
      if (!Rest.empty())
        convert();
    }
  }

  std::string Output;
  int32_t ArgumentsUsed = 0;

private:
  std::string_view take(size_t Length) {
    std::string_view Taken = Rest.substr(0, Length);
    Rest.remove_prefix(Taken.size());
    return Taken;
  }
  std::string_view takeAny(const char *Characters) {
    return take(Rest.find_first_not_of(Characters));
  }
  bool skip(char C) { return Rest.starts_with(C) && !take(1).empty(); }

  template <typename T> T argument() {
    uint64_t Address = (NextArgument + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    NextArgument = Address + sizeof(T);
    ++ArgumentsUsed;
    return readValue<T>(At, Address);
  }

  int number() {
    if (skip('*'))
      return argument<int32_t>();
    int Value = 0;
    for (char Digit : takeAny("0123456789"))
      Value = std::min(Value * 10 + (Digit - '0'), 1 << 20);
    return Value;
  }

  template <typename T> void append(const std::string &Spec, int Width, int Precision, T Value) {
    int Length = std::snprintf(nullptr, 0, Spec.c_str(), Width, Precision, Value);
    size_t Start = Output.size();
    Output.resize(Start + std::max(Length, 0));
    std::snprintf(&Output[Start], Output.size() - Start + 1, Spec.c_str(), Width, Precision, Value);
  }

  void convert() {
    std::string_view Whole = Rest;
    take(1);
    std::string Spec = fmt::format("%{}*.*", takeAny("-+ #0"));
    int Width = number();
    int Precision = skip('.') ? number() : -1;
    std::string_view Length = takeAny("hlzjt");
    char Kind = Rest.empty() ? '\0' : take(1).front();
    auto IsOneOf = [&](std::string_view Kinds) { return Kinds.find(Kind) != Kinds.npos; };

    if (Kind == '%') {
      Output += '%';
    } else if (IsOneOf("diouxX") && !Length.empty() && Length.front() != 'h') {
      append(Spec + "ll" + Kind, Width, Precision, argument<long long>());
    } else if (IsOneOf("diouxX")) {
      append(Spec.append(Length.substr(0, 2)) + Kind, Width, Precision, argument<int32_t>());
    } else if (Kind == 'c') {
      append(Spec + Kind, Width, -1, argument<int32_t>());
    } else if (IsOneOf("aAeEfFgG")) {
      append(Spec + Kind, Width, Precision, argument<double>());
    } else if (Kind == 'p') {
      append(Spec + Kind, Width, -1, argument<void *>());
    } else if (Kind == 's') {
      auto Address = argument<uint64_t>();
      size_t MaxLength = Precision < 0 ? SIZE_MAX : Precision;
      std::string Text = Address ? readBoundedString(At, Address, MaxLength) : "(null)";
      append(Spec + Kind, Width, Precision, Text.c_str());
    } else {
      // A GPU prints what it does not understand as it stands.
      Output += Whole.substr(0, Whole.size() - Rest.size());
    }
  }

  const Site &At;
  std::string_view Rest;
  uint64_t NextArgument;
};

} // namespace

uint64_t heapAllocate(uint64_t Bytes) {
  KernelRun &Run = Running->Team->Run;
  Domain &Home = Run.domain();
  if (!Bytes || Bytes > Home.HeapLimit || Home.HeapUsed + heapCost(Bytes) > Home.HeapLimit)
    return 0;
  auto Block = Run.memory().allocate(MemoryKind::Heap, Bytes, Home, HeapGranule);
  if (!Block)
    return 0;
  Home.HeapUsed += heapCost(Bytes);
  return Block->Base;
}

void heapFree(const Site &At, uint64_t Address) {
  if (!Address)
    return;
  KernelRun &Run = Running->Team->Run;
  const Allocation *Block = Run.memory().find(Address).get();
  if (!Block || Block->Kind != MemoryKind::Heap || Block->Base != Address ||
      Block->Owner != &Run.domain())
    raiseFault(FaultKind::IllegalAddress, At,
               fmt::format("free of {:#x}, which is not a live block from malloc", Address));
  Run.settleWrite();
  Run.domain().HeapUsed -= heapCost(Block->Size);
  Run.memory().release(*Block);
  Run.dropStaleTranslations();
}

std::string readString(const Site &At, uint64_t Address) {
  return readBoundedString(At, Address, SIZE_MAX);
}

int32_t printFormatted(const Site &At, uint64_t Format, uint64_t Arguments) {
  if (!Format)
    return -1;
  std::string Text = readString(At, Format);
  Formatter F(At, Text, Arguments);
  F.run();
  Running->Team->Run.domain().Output += F.Output;
  return F.ArgumentsUsed;
}

} // namespace ferry::sim
