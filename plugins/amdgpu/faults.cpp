#include "plugins/amdgpu/faults.h"

#include <algorithm>

namespace ferry::plugin::amdgpu {
namespace {

/// The driver never lets go of an event handler, so the handler finds its listeners here.
struct Listeners {
  std::mutex Mutex;
  std::vector<Faults *> All;
};

Listeners &listeners() {
  static auto *Only = new Listeners;
  return *Only;
}

const char *explainMemoryFault(uint32_t Reasons) {
  if (Reasons & (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC))
    return "the memory has an uncorrectable error";
  if (Reasons & HSA_AMD_MEMORY_FAULT_READ_ONLY)
    return "it is read-only";
  return "it is not mapped on the device";
}

} // namespace

Faults::Faults(const Agent &Gpu, Suspects &Running) : Gpu(Gpu), Running(Running) {
  std::unique_lock Lock(listeners().Mutex);
  bool IsFirst = listeners().All.empty();
  listeners().All.push_back(this);
  Lock.unlock();
  // A driver may take only one handler. Without ours, it reports the fault itself and aborts.
  if (IsFirst)
    (void)Gpu.Hsa.hsa_amd_register_system_event_handler(onSystemEvent, nullptr);
}

Faults::~Faults() {
  std::scoped_lock Lock(listeners().Mutex);
  std::erase(listeners().All, this);
}

void Faults::onQueueError(hsa_status_t Status, hsa_queue_t *Queue, void *Self) {
  auto &Log = *static_cast<Faults *>(Self);
  std::string What = Log.Gpu.Hsa.meaning(Status);
  if (Status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    What += " (threads' stacks may not fit; lower LIBOMPTARGET_STACK_SIZE)";
  Log.note(std::move(What), Queue);
}

hsa_status_t Faults::onSystemEvent(const hsa_amd_event_t *Event, void *) {
  if (Event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT)
    return HSA_STATUS_ERROR;
  const hsa_amd_gpu_memory_fault_info_t &Fault = Event->memory_fault;
  // Success stops the driver from aborting, which is right only if a thread will see the fault.
  hsa_status_t Handled = HSA_STATUS_ERROR;
  std::scoped_lock Lock(listeners().Mutex);
  for (Faults *Log : listeners().All)
    if (Log->Gpu.Handle.handle == Fault.agent.handle && Log->Running.anyKernelInFlight()) {
      Log->note(format("memory fault at address {:#x} ({})", Fault.virtual_address,
                       explainMemoryFault(Fault.fault_reason_mask)),
                nullptr);
      Handled = HSA_STATUS_SUCCESS;
    }
  return Handled;
}

void Faults::note(std::string What, const hsa_queue_t *Where) {
  std::call_once(Noted, [&] {
    Cause = std::move(What);
    FailedQueue = Where;
    HasFault.store(true, std::memory_order_release);
  });
}

Error Faults::report() {
  std::call_once(Described, [&] {
    std::vector<std::string> Names = Running.kernelsInFlight(FailedQueue);
    std::ranges::sort(Names);
    Names.erase(std::ranges::unique(Names).begin(), Names.end());
    Message = Cause + "; a kernel faulted";
    for (const std::string &Name : Names) {
      bool IsFirst = &Name == &Names.front();
      Message += (IsFirst ? ": " : " or ") + Name;
    }
  });
  return {ErrorKind::Failed, Message};
}

} // namespace ferry::plugin::amdgpu
