#pragma once

#include "utils/simulator/engine/dim3.h"

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace ferry::sim {

struct Counts;
using Tally = std::map<std::string, uint64_t, std::less<>>;

/// The JSON lines of FERRY_SIM_RECORD. Each is written at once, so an abnormal exit loses none.
/// Thread-safe.
class Record {
public:
  struct Launch {
    std::string_view Driver;
    uint64_t Id, Thread, Stream;
    int Device;
    std::string_view Kernel;
    Dim3 Grid, Block;
    std::span<const uint64_t> Parameters;
  };

  /// With an empty \p Path, nothing is written.
  explicit Record(const std::string &Path);

  bool enabled() const { return File >= 0; }

  void init(std::string_view Driver) const;
  void launch(const Launch &L) const;
  void compile(uint64_t Bytes) const;
  void start(uint64_t LaunchId) const;
  void counts(uint64_t LaunchId, std::string_view Kernel, const Counts &Sum) const;
  void end(uint64_t LaunchId) const;
  void refusal(std::string_view Call, std::string_view Error, std::string_view Reason) const;
  void report(std::string_view Text) const;
  void waived(std::string_view Rule, std::string_view Text) const;
  void summary(std::string_view Driver, const Tally &Calls, const Tally &Counts,
               const Tally &Alive) const;

private:
  template <typename Fields> void write(const char *Event, Fields AddFields) const;

  int File = -1;
};

const Record &record();

} // namespace ferry::sim
