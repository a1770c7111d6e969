#include "utils/simulator/common/process.h"

#include <atomic>
#include <fcntl.h>

namespace ferry::sim {

uint64_t hostThreadId() {
  static std::atomic<uint64_t> Threads{0};
  thread_local uint64_t Id = ++Threads;
  return Id;
}

uint64_t nextNumber(Numbered What) {
  static std::atomic<uint64_t> Launches{0}, Streams{0};
  return ++(What == Numbered::Launch ? Launches : Streams);
}

int openRecordFile(const char *Path) {
  static const int File = open(Path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  return File;
}

} // namespace ferry::sim
