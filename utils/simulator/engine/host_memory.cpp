#include "utils/simulator/engine/host_memory.h"

#include "utils/simulator/common/tool.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string>
#include <sys/uio.h>
#include <unistd.h>

namespace ferry::sim {
namespace {

void (*FaultHandler)(uint64_t);
struct sigaction Previous;

void onSegmentationFault(int Signal, siginfo_t *Info, void *Context) {
  bool FromAccess = Info->si_code > 0;
  if (FromAccess)
    FaultHandler(reinterpret_cast<uint64_t>(Info->si_addr));
  if (Previous.sa_handler == SIG_DFL || Previous.sa_handler == SIG_IGN) {
    // On return the access is repeated, and ends the process in the usual way.
    sigaction(Signal, &Previous, nullptr);
    if (!FromAccess)
      raise(Signal);
  } else if (Previous.sa_flags & SA_SIGINFO) {
    Previous.sa_sigaction(Signal, Info, Context);
  } else {
    Previous.sa_handler(Signal);
  }
}

} // namespace

void watchHostFaults(void (*Handler)(uint64_t)) {
  FaultHandler = Handler;
  struct sigaction Action{};
  Action.sa_sigaction = onSegmentationFault;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &Action, &Previous);
}

std::string describeHostTouch(uint64_t Address) {
  std::string Text = fmt::format("the host touched device memory at {:#x}", Address);
  if (!tool())
    return Text;
  if (std::string What = tool()->describe(Address); !What.empty())
    Text += ", " + What;
  if (std::string Place = tool()->hostPlace(); !Place.empty())
    Text += ", at " + Place;
  return Text + "; copy the data back, or use it in a target region";
}

size_t readHostMemory(void *To, const void *From, size_t Bytes) {
  iovec Local{To, Bytes}, Remote{const_cast<void *>(From), Bytes};
  ssize_t Read = process_vm_readv(gettid(), &Local, 1, &Remote, 1, 0);
  if (Read >= 0 || errno == EFAULT)
    return std::max<ssize_t>(Read, 0);
  // Some containers forbid that call.
  auto Address = reinterpret_cast<uint64_t>(From);
  if (hostAccessTo(Address, Bytes) == HostAccess::None)
    return 0;
  std::memcpy(To, From, Bytes);
  return Bytes;
}

HostAccess hostAccessTo(uint64_t Address, uint64_t Bytes) {
  uint64_t Limit = Address + Bytes;
  HostAccess Access = HostAccess::ReadWrite;
  std::ifstream Maps("/proc/thread-self/maps");
  uint64_t Begin = 0, End = 0;
  char Dash = 0;
  for (std::string Rights, Rest;
       Maps >> std::hex >> Begin >> Dash >> End >> Rights && std::getline(Maps, Rest);) {
    if (End <= Address)
      continue;
    if (Begin > Address || Rights[0] != 'r' || Limit < Address)
      break;
    if (Rights[1] != 'w')
      Access = HostAccess::Read;
    if (End >= Limit)
      return Access;
    Address = End;
  }
  return HostAccess::None;
}

} // namespace ferry::sim
