#include "utils/simulator/engine/record.h"

#include "utils/simulator/common/process.h"
#include "utils/simulator/engine/counts.h"
#include "utils/simulator/engine/report.h"
#include "utils/simulator/engine/settings.h"

#include <fmt/format.h>
#include <llvm/Support/JSON.h>

#include <cerrno>
#include <cstring>
#include <unistd.h>

using llvm::json::OStream;

namespace ferry::sim {
namespace {

/// Names come from users' binaries and need not be UTF-8, which JSON requires.
void addText(OStream &Json, const char *Key, llvm::StringRef Text) {
  Json.attribute(Key, llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text));
}

template <typename Numbers> void addArray(OStream &Json, const char *Key, const Numbers &Values) {
  Json.attributeArray(Key, [&] {
    for (uint64_t Value : Values)
      Json.value(Value);
  });
}

void addTally(OStream &Json, const char *Key, const Tally &Values) {
  Json.attributeObject(Key, [&] {
    for (const auto &[Name, Count] : Values)
      Json.attribute(Name, Count);
  });
}

} // namespace

Record::Record(const std::string &Path) {
  if (Path.empty())
    return;
  File = openRecordFile(Path.c_str());
  if (File < 0)
    rejectSetting("FERRY_SIM_RECORD", Path,
                  fmt::format("{}; name a file that can be written", std::strerror(errno)));
}

template <typename Fields> void Record::write(const char *Event, Fields AddFields) const {
  if (!enabled())
    return;
  std::string Line;
  llvm::raw_string_ostream Out(Line);
  OStream Json(Out);
  Json.object([&] {
    Json.attribute("event", Event);
    AddFields(Json);
  });
  Line += '\n';
  for (std::string_view Rest = Line; !Rest.empty();) {
    ssize_t Written = ::write(File, Rest.data(), Rest.size());
    if (Written >= 0) {
      Rest.remove_prefix(Written);
    } else if (errno != EINTR) {
      printLine(fmt::format("error: FERRY_SIM_RECORD: cannot write to '{}': {}",
                            settings().RecordPath, std::strerror(errno)));
      endProcess();
    }
  }
}

void Record::init(std::string_view Driver) const {
  write("init", [&](OStream &Json) { addText(Json, "driver", Driver); });
}

void Record::launch(const Launch &L) const {
  write("launch", [&](OStream &Json) {
    Json.attribute("id", L.Id);
    Json.attribute("thread", L.Thread);
    addText(Json, "driver", L.Driver);
    Json.attribute("device", L.Device);
    Json.attribute("stream", L.Stream);
    addText(Json, "kernel", L.Kernel);
    addArray(Json, "grid", L.Grid);
    addArray(Json, "block", L.Block);
    addArray(Json, "params", L.Parameters);
  });
}

void Record::compile(uint64_t Bytes) const {
  write("compile", [&](OStream &Json) { Json.attribute("bytes", Bytes); });
}

void Record::start(uint64_t LaunchId) const {
  write("start", [&](OStream &Json) { Json.attribute("id", LaunchId); });
}

void Record::counts(uint64_t LaunchId, std::string_view Kernel, const Counts &Sum) const {
  write("counts", [&](OStream &Json) {
    Json.attribute("id", LaunchId);
    addText(Json, "kernel", Kernel);
    Json.attribute("instructions", Sum.Instructions);
    Json.attribute("active_lanes", Sum.ActiveLanes);
    Json.attribute("lane_slots", Sum.LaneSlots);
    Json.attribute("barriers", Sum.Barriers);
    Json.attribute("atomics", Sum.Atomics);
    Json.attribute("sectors", Sum.Sectors);
    Json.attribute("bytes", Sum.Bytes);
  });
}

void Record::end(uint64_t LaunchId) const {
  write("end", [&](OStream &Json) { Json.attribute("id", LaunchId); });
}

void Record::refusal(std::string_view Call, std::string_view Error, std::string_view Reason) const {
  write("refusal", [&](OStream &Json) {
    addText(Json, "call", Call);
    addText(Json, "error", Error);
    addText(Json, "reason", Reason);
  });
}

void Record::report(std::string_view Text) const {
  write("report", [&](OStream &Json) { addText(Json, "text", Text); });
}

void Record::waived(std::string_view Rule, std::string_view Text) const {
  write("waived", [&](OStream &Json) {
    addText(Json, "rule", Rule);
    addText(Json, "text", Text);
  });
}

void Record::summary(std::string_view Driver, const Tally &Calls, const Tally &Counts,
                     const Tally &Alive) const {
  write("summary", [&](OStream &Json) {
    addText(Json, "driver", Driver);
    Json.attribute("seed", settings().Seed);
    addTally(Json, "calls", Calls);
    addTally(Json, "counts", Counts);
    addTally(Json, "alive", Alive);
  });
}

const Record &record() {
  static const Record Instance(settings().RecordPath);
  return Instance;
}

} // namespace ferry::sim
