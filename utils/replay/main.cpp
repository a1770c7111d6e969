// The program that `ferry replay` runs: it repeats the launch in the folder that it is given.
#include "support/errors.h"
#include "support/kernel_names.h"
#include "support/parse.h"
#include "utils/replay/comparison.h"

namespace ferry::replay {
namespace {

constexpr int Equal = 0, Different = 1, CouldNotRun = 125;

/// The user's own setting wins.
void restoreSetting(const char *Name, uint64_t Value) {
  if (Value)
    setenv(Name, std::to_string(Value).c_str(), /*replace=*/0);
}

Expected<bool> replay(const std::string &Folder) {
  Expected<record::RecordedLaunch> Opened = record::RecordedLaunch::open(Folder);
  if (!Opened)
    return Opened.takeError();
  // The runtime and its tools use both until the process ends.
  static const auto &Record = *new record::RecordedLaunch(std::move(*Opened));
  static Stage &Replayed = *new Stage(Record);
  const record::LaunchManifest &Launch = Record.Manifest;
  Expected<std::optional<RecordedResults>> Results = RecordedResults::open(Folder, Record);
  if (!Results)
    return Results.takeError();
  restoreSetting("LIBOMPTARGET_STACK_SIZE", Launch.StackBytes);
  restoreSetting("LIBOMPTARGET_HEAP_SIZE", Launch.HeapBytes);

  Error Failure = Replayed.setUp();
  if (const std::optional<RecordedResults> &Known = *Results; Known && !Failure)
    Failure = Known->File.verifyContents();
  if (!Failure) {
    printLine(printable(format("replaying launch {} ({}), recorded on {} ({})", Launch.Number,
                               shortTitleOfKernel(Launch.Kernel), Launch.Device, Launch.Arch)));
    Replayed.launch();
  }
  Expected<bool> AreEqual =
      Failure ? Expected<bool>(std::move(Failure)) : compare(Replayed, Launch, *Results);
  Replayed.unmapAll();
  if (AreEqual)
    printLine(
        !*Results ? "there are no results to compare: the recorded launch did not get to its end"
        : *AreEqual
            ? format("the results equal the recorded ones, in all {} blocks", Launch.Blocks.size())
            : "the results differ from the recorded ones");
  return AreEqual;
}

} // namespace
} // namespace ferry::replay

int main(int Count, char **Words) {
  using namespace ferry::replay;
  ferry::Expected<bool> AreEqual =
      Count == 2 ? replay(Words[1]) : ferry::failure("use `ferry replay DIR`");
  if (AreEqual)
    return *AreEqual ? Equal : Different;
  ferry::printLine("error: " + AreEqual.error().message());
  return CouldNotRun;
}
