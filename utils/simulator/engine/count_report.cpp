#include "utils/simulator/engine/count_report.h"

#include "support/kernel_names.h"
#include "support/order.h"
#include "support/parse.h"
#include "support/world_rank.h"
#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/record.h"
#include "utils/simulator/engine/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ferry::sim {
namespace {

/// Lanes are called idle where a smaller share of them is active.
constexpr double FewActive = 0.75;
/// Accesses are called scattered where they touch this many times the sectors that they need, and
/// the rest is at least NotableShare of their kernel's.
constexpr uint64_t ScatterFactor = 2;
constexpr double NotableShare = 0.1;
/// A kernel with a smaller share of all instructions gets no advice.
constexpr double CostlyShare = 0.01;
constexpr size_t LinesOfEachKind = 3;

using CountsByName = std::map<std::string, Counts>;

struct KernelCounts {
  uint64_t Launches = 0;
  Counts Whole;
  CountsByName Lines;
  /// By line and direction.
  CountsByName Accesses;
  bool HasLines = false;
};

/// By device and title.
std::map<int, std::map<std::string, KernelCounts>> Devices;

double activeShare(const Counts &C) { return double(C.ActiveLanes) / std::max(C.LaneSlots, 1UL); }

std::string usedShare(const Counts &C) {
  return C.Sectors ? fmt::format("{:.1f}%", 100.0 * C.Bytes / (C.Sectors * SectorBytes)) : "-";
}

/// The entries that waste anything, and the most.
template <typename Measure> auto worstOf(const CountsByName &All, Measure WasteOf) {
  std::vector<std::pair<std::string, Counts>> Worst(All.begin(), All.end());
  const auto Waste = [&](const auto &Entry) -> uint64_t { return WasteOf(Entry.second); };
  std::erase_if(Worst, std::not_fn(Waste));
  sortStably(Worst, [&](const auto &Entry) { return ~Waste(Entry); });
  Worst.resize(std::min(Worst.size(), LinesOfEachKind));
  return Worst;
}

std::string describeWaste(const KernelCounts &Kernel) {
  const auto IdleSlots = [&](const Counts &Line) {
    const bool IsIdle = std::max(activeShare(Line), activeShare(Kernel.Whole)) < FewActive;
    return IsIdle ? Line.LaneSlots - Line.ActiveLanes : 0;
  };
  const auto ExtraSectors = [&](const Counts &Line) {
    const uint64_t Extra = Line.Sectors - Line.FewestSectors;
    const bool IsScattered = Line.Sectors >= ScatterFactor * Line.FewestSectors &&
                             Extra >= NotableShare * Kernel.Whole.Sectors;
    return IsScattered ? Extra : 0;
  };
  std::string Text;
  for (const auto &[Place, Line] : worstOf(Kernel.Lines, IdleSlots))
    Text += fmt::format("\n  {}: idle lanes: {:.1f}% are active in {} instructions",
                        printable(Place), 100 * activeShare(Line), Line.Instructions);
  for (const auto &[What, Line] : worstOf(Kernel.Accesses, ExtraSectors))
    Text += fmt::format("\n  {}: {} sectors, where neighbouring addresses would take {}",
                        printable(What), Line.Sectors, Line.FewestSectors);
  return Text;
}

std::string describeKernels(const std::map<std::string, KernelCounts> &ByTitle) {
  std::vector<std::pair<std::string, KernelCounts>> Kernels(ByTitle.begin(), ByTitle.end());
  sortStably(Kernels, [](const auto &Entry) { return ~Entry.second.Whole.Instructions; });
  constexpr std::string_view Row = "\n{:>6} {:>9} {:>13} {:>13} {:>9} {:>9} {:>11} {:>11}  {}";
  std::string Table = fmt::format(Row, "share", "launches", "instructions", "active lanes",
                                  "barriers", "atomics", "sectors", "bytes used", "kernel");
  double All = 0;
  for (const auto &[Title, Kernel] : Kernels)
    All += Kernel.Whole.Instructions;
  std::string Advice;
  for (const auto &[Title, Kernel] : Kernels) {
    const Counts &Whole = Kernel.Whole;
    const double Share = Whole.Instructions / std::max(All, 1.0);
    Table +=
        fmt::format(Row, fmt::format("{:.1f}%", 100 * Share), Kernel.Launches, Whole.Instructions,
                    fmt::format("{:.1f}%", 100 * activeShare(Whole)), Whole.Barriers, Whole.Atomics,
                    Whole.Sectors, usedShare(Whole), printable(Title));
    if (const std::string Waste = describeWaste(Kernel); !Waste.empty() && Share >= CostlyShare)
      Advice += fmt::format("\n\nIn {}{}:{}", printable(Title),
                            Kernel.HasLines ? "" : " (build with -g for lines)", Waste);
  }
  return Table + Advice;
}

} // namespace

void collectCounts(const KernelRun &Run) {
  const Launch &What = Run.launch();
  KernelCounts &Kernel = Devices[Run.domain().Device][shortTitleOfKernel(What.Name)];
  ++Kernel.Launches;
  Counts Own;
  for (const auto &[Point, Passed] : Run.Counted) {
    Own.add(*Point, Passed, What.WarpSize);
    Kernel.Whole.add(*Point, Passed, What.WarpSize);
    for (const auto &[At, Instructions] : Point->Lines) {
      Kernel.Lines[At->describe()].addInstructions(Instructions, Passed, What.WarpSize);
      Kernel.HasLines |= At->Line != 0;
    }
    if (Passed.Sectors)
      Kernel
          .Accesses[fmt::format("{}: scattered {}", Point->At->describe(),
                                Point->What == CountPoint::Kind::Read ? "reads" : "writes")]
          .addAccesses(Passed);
  }
  record().counts(What.Id, What.Name, Own);
}

void printCounts(std::string_view Vendor) {
  const std::optional<uint64_t> Rank = worldRank();
  for (const auto &[Number, Kernels] : std::exchange(Devices, {}))
    printLine(
        fmt::format("counts of {} device {}{}, in IR instructions that warps issue and in "
                    "sectors of {} bytes\nNeither these nor the simulator's clock give a GPU's "
                    "speed.\n{}",
                    Vendor, Number, Rank ? fmt::format(" of rank {}", *Rank) : "", SectorBytes,
                    describeKernels(Kernels)));
}

} // namespace ferry::sim
