#include "runtime/tooling/profile.h"

#include "runtime/tooling/coverage.h"
#include "runtime/tooling/observer.h"
#include "support/errors.h"
#include "support/order.h"
#include "support/parse.h"
#include "support/world_rank.h"

#include <mutex>
#include <set>
#include <unistd.h>

namespace ferry {
namespace {

/// Fewer repeats than this are no loop worth changing.
constexpr uint64_t FewestRepeats = 8;
/// Nor are copies that take a smaller share of the devices' time.
constexpr double NotableShare = 0.01;
constexpr size_t MostAddresses = 1024;

struct Total {
  uint64_t Nanoseconds = 0, Count = 0, Bytes = 0;
};

/// The copies of one variable by one construct.
struct Habit {
  uint64_t In = 0, Out = 0, Repeats = 0, Bytes = 0, Nanoseconds = 0;
  std::set<std::pair<const void *, DataEvent::Kind>> Seen;
};

struct Load {
  std::string Name;
  uint64_t Work = 0;
  Coverage Busy;
  std::set<unsigned> Streams;
};

/// \p Whole is the time of all kernels and copies.
std::string table(const char *Heading, const std::map<std::string, Total> &Totals, double Whole) {
  std::vector<std::pair<std::string, Total>> Rows(Totals.begin(), Totals.end());
  sortStably(Rows, [](const auto &Row) { return ~Row.second.Nanoseconds; });
  std::string Text = Rows.empty() ? ""
                                  : format("\n\n{:>6} {:>12} {:>11} {:>9} {:>11}  {}", "share",
                                           "time (ms)", "mean (us)", "count", "copied", Heading);
  for (const auto &[Name, Sum] : Rows)
    Text += format("\n{:5.1f}% {:12.3f} {:11.1f} {:9} {:>11}  {}", 100 * Sum.Nanoseconds / Whole,
                   Sum.Nanoseconds / 1e6, Sum.Nanoseconds / 1e3 / std::max<uint64_t>(Sum.Count, 1),
                   Sum.Count, describeBytes(Sum.Bytes), printable(Name));
  return Text;
}

class Profiler final : public Observer {
public:
  void onEnd(Episode &Done) override {
    const auto Launch = std::ranges::find_if(Done.Operations, &Operation::isLaunch);
    const std::string Kernel =
        Launch == Done.Operations.end() ? "" : shortTitleOfKernel(Launch->Kernel);
    const std::string Line = Done.Place.text(), Place = Line.empty() ? Kernel : Line;
    std::scoped_lock Lock(Mutex);
    Total *Region = Kernel.empty()
                        ? nullptr
                        : &Kernels[Line.empty() ? Kernel : format("{} ({})", Kernel, Line)];
    for (const Operation &Each : Done.Operations) {
      if (!Each.OnDevice)
        continue;
      Load &Device = Devices[Done.Device];
      Device.Name = Done.Info->Name;
      Device.Work += Each.OnDevice->length();
      Device.Busy.add(*Each.OnDevice);
      Device.Streams.insert(Done.Stream);
      Total &Sum = Region && Each.isLaunch() ? *Region : Copies[titleOf(Each.Data, Done)];
      Sum.Nanoseconds += Each.OnDevice->length();
      ++Sum.Count;
      Sum.Bytes += Each.Data.Bytes;
      if (Region)
        Region->Bytes += Each.Data.Bytes;
      if (!Each.isLaunch() && !Place.empty() && Done.What != Episode::Update)
        noteHabit(Habits[{Place, Each.Data.Name.text()}], Each.Data, Each.OnDevice->length());
    }
  }

  void print() {
    if (getpid() != Process)
      return;
    std::scoped_lock Lock(Mutex);
    const std::optional<uint64_t> Rank = worldRank();
    std::string Text = Rank ? format("profile of rank {}", *Rank) : "profile";
    if (Devices.empty())
      Text += ": no kernel or copy ran on a device";
    double Whole = 1;
    for (const auto &[Number, Device] : Devices)
      Whole += Device.Work;
    Text += table("kernel", Kernels, Whole) + table("variable", Copies, Whole) +
            (Devices.empty() ? "" : "\n");
    for (const auto &[Number, Device] : Devices)
      Text += format(
          "\ndevice {} ({}): busy for {:.3f} ms, with {:.2f} of its {} streams at work on average",
          Number, Device.Name, Device.Busy.total() / 1e6,
          Device.Work / std::max<double>(Device.Busy.total(), 1), Device.Streams.size());
    printLine(Text + advice(Whole));
  }

private:
  static std::string titleOf(const DataEvent &Copy, const Episode &Within) {
    return format("{} {}",
                  Within.What == Episode::Routine ? "omp_target_* routines"
                  : Copy.Name.Encoded             ? Copy.Name.text()
                                                  : "data (build with -g for names)",
                  Copy.What == DataEvent::ToDevice ? "in" : "out");
  }

  static void noteHabit(Habit &Known, const DataEvent &Copy, uint64_t Nanoseconds) {
    Known.Nanoseconds += Nanoseconds;
    ++(Copy.What == DataEvent::ToDevice ? Known.In : Known.Out);
    Known.Bytes += Copy.Bytes;
    if (Known.Seen.size() == MostAddresses)
      Known.Seen.clear();
    Known.Repeats += !Known.Seen.emplace(Copy.Host, Copy.What).second;
  }

  std::string advice(double Whole) const {
    std::vector<const decltype(Habits)::value_type *> Costly;
    for (const auto &Entry : Habits)
      if (Entry.second.Repeats >= FewestRepeats && Entry.second.Nanoseconds >= NotableShare * Whole)
        Costly.push_back(&Entry);
    sortStably(Costly, [](const auto *Entry) { return ~Entry->second.Nanoseconds; });
    std::string Text;
    for (const auto *Entry : Costly) {
      const auto &[Key, Known] = *Entry;
      Text += format("\n  {}: {} is copied in {} times and out {} times, {} in all, for {:.1f}% of "
                     "the time",
                     printable(Key.first), printable(Key.second), Known.In, Known.Out,
                     describeBytes(Known.Bytes), 100 * Known.Nanoseconds / Whole);
    }
    return Text.empty() ? ""
                        : "\n\nThese are copied again and again. Unless the host uses them in "
                          "between, put a\n`target data` around the loop that reaches the line." +
                              Text;
  }

  const pid_t Process = getpid();
  std::mutex Mutex;
  std::map<std::string, Total> Kernels, Copies;
  std::map<int, Load> Devices;
  /// By place and variable.
  std::map<std::pair<std::string, std::string>, Habit> Habits;
};

Profiler *Started = nullptr;

/// After the program's exit handlers, and after the last deferred constructs have ended.
[[gnu::destructor(101)]] void printProfile() {
  if (Started)
    Started->print();
}

} // namespace

void startProfile() {
  Observers.add(*(Started = new Profiler));
  ++Observers.TimingDemands;
}

} // namespace ferry
