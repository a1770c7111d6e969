// Runs the benchmark's kernels, checks them against serial code, and times them if asked to.
#include "support/errors.h"
#include "utils/bench/kernels/contenders.h"

#include <CLI/CLI.hpp>

#include <bit>
#include <chrono>

using namespace ferry;
using namespace ferry::bench;

namespace {

struct Outcome {
  double Reduced;
  std::vector<double> Out;

  bool operator==(const Outcome &) const = default;
};

/// A contender with its own copy of the operands. They are small integers, so that sums are exact
/// in any order.
class Entrant {
public:
  Entrant(const char *Title, std::unique_ptr<Contender> Made, int Size)
      : Title(Title), Form(std::move(Made)) {
    const int Rows = Size / Width, First = Form->firstIndex();
    // The peak is for a maximum to find.
    const int Peak = Size / 3 * 2;
    Operands = {.Rows = Rows,
                .Out = static_cast<double *>(Form->allocate(Size * sizeof(double))),
                .A = upload<double>(Size, [&](int I) { return I == Peak ? 100 : I % 7; }),
                .B = upload<double>(Size, [](int I) { return I % 5; }),
                .Keys = upload<int>(Size, [&](int64_t I) { return I * 31 % Size / 3 + First; }),
                .Starts = upload<int>(Rows + 1, [&](int Row) { return Row * Width + First; }),
                .Result = static_cast<double *>(Form->allocate(sizeof(double)))};
  }

  Outcome runAfresh(const Case &Kernel) {
    std::vector<double> Out = tabulate<double>(Operands.size(), [](int I) { return I % 3 + 1; });
    const size_t Bytes = std::span(Out).size_bytes();
    Form->copyIn(Operands.Out, Out.data(), Bytes);
    const double Reduced = Form->run(Kernel, Operands);
    Form->copyOut(Out.data(), Operands.Out, Bytes);
    return {Reduced, std::move(Out)};
  }

  double microsecondsOf(const Case &Kernel) {
    const auto Start = std::chrono::steady_clock::now();
    Form->run(Kernel, Operands);
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - Start)
        .count();
  }

  const char *Title;

private:
  template <typename T> static std::vector<T> tabulate(int Size, auto ValueAt) {
    std::vector<T> Values(Size);
    for (int I = 0; I < Size; ++I)
      Values[I] = ValueAt(I);
    return Values;
  }

  template <typename T> T *upload(int Size, auto ValueAt) {
    void *Copy = Form->allocate(Size * sizeof(T));
    Form->copyIn(Copy, tabulate<T>(Size, ValueAt).data(), Size * sizeof(T));
    return static_cast<T *>(Copy);
  }

  std::unique_ptr<Contender> Form;
  Problem Operands{};
};

/// Taking turns spreads the machine's noise over both.
void printTimes(const Case &Kernel, Entrant &OpenMp, Entrant &Twin, unsigned Runs) {
  double Ours = INFINITY, Theirs = INFINITY;
  for (unsigned Run = 0; Run < Runs; ++Run) {
    Ours = std::min(Ours, OpenMp.microsecondsOf(Kernel));
    Theirs = std::min(Theirs, Twin.microsecondsOf(Kernel));
  }
  std::puts(format("{:12} Ferry {:10.1f} us   twin {:10.1f} us   {:5.1f}% of the twin's speed",
                   Kernel.Name, Ours, Theirs, 100 * Theirs / Ours)
                .c_str());
}

std::string checkSize(const std::string &Text) {
  return std::has_single_bit(std::strtoul(Text.c_str(), nullptr, 10)) ? "" : "not a power of two";
}

} // namespace

int main(int Count, char **Words) {
  std::vector<std::string> AllNames, Names, Images;
  for (const Case &Kernel : allCases())
    AllNames.emplace_back(Kernel.Name);
  std::string CppLibrary, FortranLibrary;
  int Size = 1 << 20;
  unsigned Runs = 0;

  CLI::App App("Runs the benchmark's kernels, and fails if one differs from serial code.");
  App.add_option("KERNEL", Names, "The default is all")->check(CLI::IsMember(AllNames));
  App.add_option("--elements", Size, "A power of two")
      ->check(CLI::Range(16 * Width, 1 << 28))
      ->check(checkSize);
  auto *HasCpp = App.add_option("--cpp", CppLibrary, "A shared library of kernels.cpp");
  App.add_option("--fortran", FortranLibrary, "A shared library of kernels.f90");
  auto *HasTwins = App.add_option("--twins", Images, "kernels.cu for each architecture");
  App.add_option("--time", Runs, "Print the least of this many launches, with their waits")
      ->needs(HasCpp, HasTwins);
  CLI11_PARSE(App, Count, Words);

  Entrant Reference("serial code", makeSerial(), Size);
  std::vector<Entrant> Entrants;
  if (!CppLibrary.empty())
    Entrants.emplace_back("C++", makeOpenMp(CppLibrary), Size);
  if (!FortranLibrary.empty())
    Entrants.emplace_back("Fortran", makeFortran(FortranLibrary), Size);
  if (!Images.empty())
    Entrants.emplace_back("the twin", makeTwins(Images), Size);
  if (Entrants.empty())
    return App.exit(CLI::RequiredError("--cpp, --fortran or --twins"));

  bool AllAreRight = true;
  for (const Case &Kernel : allCases()) {
    if (!Names.empty() && !std::ranges::count(Names, Kernel.Name))
      continue;
    const Outcome Wanted = Reference.runAfresh(Kernel);
    for (Entrant &Each : Entrants)
      if (Each.runAfresh(Kernel) != Wanted) {
        printLine(format("error: {}: {} differs from serial code", Kernel.Name, Each.Title));
        AllAreRight = false;
      }
    if (Runs)
      printTimes(Kernel, Entrants.front(), Entrants.back(), Runs);
  }
  return !AllAreRight;
}
