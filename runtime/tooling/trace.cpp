#include "runtime/tooling/trace.h"

#include "runtime/tooling/observer.h"
#include "runtime/tooling/trace_file.h"
#include "support/errors.h"

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

namespace ferry {
namespace {

/// Names and paths need not be UTF-8.
std::string jsonText(std::string_view Text) {
  return nlohmann::json(Text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// The format's unit, which a double could not give to the nanosecond.
std::string microseconds(uint64_t Nanoseconds) {
  return format("{}.{:03}", Nanoseconds / 1000, Nanoseconds % 1000);
}

std::string titleOf(const Operation &Done) {
  if (Done.isLaunch())
    return titleOfKernel(Done.Kernel);
  const DataEvent &Copy = Done.Data;
  if (!Copy.Host)
    return Copy.Peer ? format("copy from device {}", Copy.PeerDevice) : "fill";
  return format("copy {} {}", Copy.What == DataEvent::ToDevice ? "in" : "out", Copy.Name.text());
}

std::string detailsOf(const Operation &Done) {
  if (!Done.isLaunch())
    return format(R"("variable":{},"bytes":{})", jsonText(Done.Data.Name.text()), Done.Data.Bytes);
  return format(R"("symbol":{},"teams":{},"threads":{})", jsonText(Done.Kernel),
                Done.Shape.blockCount(), Done.Shape.blockThreads());
}

class Tracer final : public Observer {
public:
  Tracer(std::string Path, TraceFile First) : Path(std::move(Path)), File(std::move(First)) {}

  void onEnd(Episode &Done) override {
    const uint64_t Now = steadyNow();
    const std::string Source = format(R"("source":{})", jsonText(Done.Place.text()));
    const int Track = trackOf(Done);
    std::string Text = slice(
        Done.Thread, "construct", format("{}{}", Done.title(), Done.NoWait ? " nowait" : ""),
        {Done.BeganAt, Done.LeftAt ? Done.LeftAt : Now},
        format(R"({},"device":{},"model":{})", Source, Done.Device, jsonText(Done.Info->Name)));
    for (const Operation &Each : Done.Operations) {
      if (!Each.OnDevice || !Each.OnDevice->End)
        continue;
      Text += slice(Track, Each.isLaunch() ? "kernel" : "copy", titleOf(Each), *Each.OnDevice,
                    format("{},{}", Source, detailsOf(Each)));
      // A deferred construct's last copies are issued by whichever thread polls it.
      const uint64_t Issued =
          Done.LeftAt && Each.IssuedAt > Done.LeftAt ? Done.BeganAt : Each.IssuedAt;
      Text += arrowEnd('s', Done.Thread, Each.Id, Issued) +
              arrowEnd('f', Track, Each.Id, Each.OnDevice->Start);
    }
    std::scoped_lock Lock(Mutex);
    if (!isWritable())
      return;
    if (Named.insert(Track).second)
      Text += trackName(Track, format("device {} stream {}", Done.Device, Done.Stream));
    write(Done.Thread, std::move(Text));
  }

  void onCompiledCode(int Device, const CompileEvent &Event) override {
    const uint64_t Now = steadyNow();
    const std::string Text =
        slice(gettid(), "jit", format("JIT for {}", Event.For),
              {Now - static_cast<uint64_t>(Event.Wait.count() * 1e6), Now},
              format(R"("device":{},"from":{},"compiled":{})", Device, jsonText(Event.From),
                     Event.Source == cache::Origin::Made));
    if (std::scoped_lock Lock(Mutex); isWritable())
      write(gettid(), Text);
  }

  void finish() {
    if (getpid() != FirstProcess)
      return;
    std::scoped_lock Lock(Mutex);
    if (File)
      warnOnFailure(File->finish());
    File.reset();
  }

private:
  /// Above every thread's number.
  static int trackOf(const Episode &Of) { return (Of.Device + 1) << 23 | Of.Stream; }

  static std::string slice(int Track, const char *Category, const std::string &Name, Interval When,
                           const std::string &Details) {
    return format(
        ",\n"
        R"({{"ph":"X","pid":{},"tid":{},"cat":"{}","name":{},"ts":{},"dur":{},"args":{{{}}}}})",
        getpid(), Track, Category, jsonText(Name), microseconds(When.Start),
        microseconds(When.length()), Details);
  }

  static std::string arrowEnd(char Phase, int Track, uint64_t Id, uint64_t When) {
    return format(
        ",\n"
        R"({{"ph":"{}","bp":"e","pid":{},"tid":{},"cat":"issue","name":"issue","id":{},"ts":{}}})",
        Phase, getpid(), Track, Id, microseconds(When));
  }

  static std::string trackName(int Track, const std::string &Name) {
    return format(",\n"
                  R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}}}})",
                  getpid(), Track, jsonText(Name));
  }

  /// A forked child gets a file of its own, but shares a pipe.
  bool isWritable() {
    if (std::exchange(Process, getpid()) != getpid() && File && !File->isPipe()) {
      Expected<TraceFile> Own = TraceFile::create(Path);
      File = Own ? std::optional(std::move(*Own)) : std::nullopt;
      warnOnFailure(Own.takeError());
      Named.clear();
    }
    return File.has_value();
  }

  void write(int Thread, std::string Text) {
    if (Named.insert(Thread).second)
      Text += trackName(Thread, Thread == Process ? "main thread" : "host thread");
    if (Error Failure = File ? File->append(Text) : Error()) {
      warn(Failure.message() + "; the trace ends here");
      File.reset();
    }
  }

  const std::string Path;
  std::mutex Mutex;
  const pid_t FirstProcess = getpid();
  pid_t Process = FirstProcess;
  std::optional<TraceFile> File;
  std::set<int> Named;
};

Tracer *Started = nullptr;

/// After the program's exit handlers, and after the last deferred constructs have ended.
[[gnu::destructor(101)]] void finishTrace() {
  if (Started)
    Started->finish();
}

} // namespace

Error startTrace(const std::string &Path) {
  Expected<TraceFile> File = TraceFile::create(Path);
  if (!File)
    return File.takeError();
  Observers.add(*(Started = new Tracer(Path, std::move(*File))));
  ++Observers.TimingDemands;
  return {};
}

} // namespace ferry
