#include "runtime/tooling/ompt_buffers.h"

#include "runtime/tooling/observer.h"

#include <cstring>
#include <map>

extern "C" double omp_get_wtime();

namespace ferry::ompt {
namespace {

constexpr size_t RecordBytes = sizeof(ompt_record_ompt_t);

constexpr uint64_t bit(unsigned Type) { return Type < 64 ? uint64_t{1} << Type : 0; }

constexpr ompt_callbacks_t emiFormOf(ompt_callbacks_t Plain) {
  return Plain == ompt_callback_target           ? ompt_callback_target_emi
         : Plain == ompt_callback_target_data_op ? ompt_callback_target_data_op_emi
                                                 : ompt_callback_target_submit_emi;
}

constexpr uint64_t PlainTypes = bit(ompt_callback_target) | bit(ompt_callback_target_data_op) |
                                bit(ompt_callback_target_submit);
constexpr uint64_t EmiTypes = bit(ompt_callback_target_emi) |
                              bit(ompt_callback_target_data_op_emi) |
                              bit(ompt_callback_target_submit_emi);

DeviceTrace &traceOf(ompt_device_t *Handle) { return *static_cast<DeviceTrace *>(Handle); }

/// The type checks a lambda against the specification's signature.
template <typename Type> ompt_interface_fn_t entry(Type Function) {
  return reinterpret_cast<ompt_interface_fn_t>(Function);
}

} // namespace

ompt_interface_fn_t DeviceTrace::lookUp(const char *Name) {
  using Device = ompt_device_t *;
  using Cursor = ompt_buffer_cursor_t; // A record's address.
#define FERRY_ENTRY(Name, ...)                                                                     \
  {                                                                                                \
    #Name, entry<Name##_t>(__VA_ARGS__)                                                            \
  }
  static const auto &Entries = *new std::map<std::string_view, ompt_interface_fn_t>{
      FERRY_ENTRY(ompt_get_device_num_procs, [](Device D) { return traceOf(D).Processors; }),
      FERRY_ENTRY(ompt_get_device_time, [](Device) { return steadyNow(); }),
      FERRY_ENTRY(ompt_translate_time,
                  [](Device, ompt_device_time_t Time) {
                    return omp_get_wtime() + static_cast<int64_t>(Time - steadyNow()) / 1e9;
                  }),
      FERRY_ENTRY(ompt_set_trace_ompt,
                  [](Device D, unsigned Enables, unsigned Type) {
                    return traceOf(D).choose(Enables, Type);
                  }),
      FERRY_ENTRY(ompt_start_trace,
                  [](Device D, auto OnRequest, auto OnComplete) -> int {
                    return traceOf(D).start(OnRequest, OnComplete);
                  }),
      FERRY_ENTRY(ompt_pause_trace,
                  [](Device D, int Begins) -> int { return traceOf(D).pause(Begins); }),
      FERRY_ENTRY(ompt_flush_trace, [](Device D) -> int { return traceOf(D).flush(); }),
      FERRY_ENTRY(ompt_stop_trace, [](Device D) -> int { return traceOf(D).stop(); }),
      FERRY_ENTRY(
          ompt_advance_buffer_cursor,
          [](Device, ompt_buffer_t *Buffer, size_t Bytes, Cursor Current, Cursor *Next) -> int {
            *Next = Current + RecordBytes;
            return *Next + RecordBytes <= reinterpret_cast<Cursor>(Buffer) + Bytes;
          }),
      FERRY_ENTRY(
          ompt_get_record_type,
          [](ompt_buffer_t *, Cursor At) { return At ? ompt_record_ompt : ompt_record_invalid; }),
      FERRY_ENTRY(
          ompt_get_record_ompt,
          [](ompt_buffer_t *, Cursor At) { return reinterpret_cast<ompt_record_ompt_t *>(At); }),
      // There are no native records, and these say so.
      FERRY_ENTRY(ompt_set_trace_native, [](Device, int, int) { return ompt_set_never; }),
      FERRY_ENTRY(ompt_get_record_native,
                  [](ompt_buffer_t *, Cursor, ompt_id_t *) -> void * { return nullptr; }),
      FERRY_ENTRY(ompt_get_record_abstract,
                  [](void *) -> ompt_record_abstract_t * { return nullptr; }),
  };
#undef FERRY_ENTRY
  const auto Found = Entries.find(Name);
  return Found == Entries.end() ? nullptr : Found->second;
}

ompt_set_result_t DeviceTrace::choose(bool Enables, unsigned Type) {
  // Zero stands for every type.
  const uint64_t Types = Type      ? bit(Type) & (PlainTypes | EmiTypes)
                         : Enables ? PlainTypes
                                   : PlainTypes | EmiTypes;
  std::scoped_lock Lock(Mutex);
  Chosen = Enables ? Chosen | Types : Chosen & ~Types;
  return Types ? ompt_set_always : ompt_set_never;
}

void DeviceTrace::enter(State Next) {
  Observers.TimingDemands += (Next == State::Running) - (Now.exchange(Next) == State::Running);
}

bool DeviceTrace::start(ompt_callback_buffer_request_t OnRequest,
                        ompt_callback_buffer_complete_t OnComplete) {
  if (!OnRequest || !OnComplete)
    return false;
  std::scoped_lock Lock(Mutex);
  flush();
  Request = OnRequest;
  Complete = OnComplete;
  enter(State::Running);
  return true;
}

bool DeviceTrace::pause(bool Begins) {
  std::scoped_lock Lock(Mutex);
  if (Now != State::Off)
    enter(Begins ? State::Paused : State::Running);
  return Now != State::Off;
}

bool DeviceTrace::flush() {
  std::scoped_lock Lock(Mutex);
  if (ompt_buffer_t *Full = std::exchange(Buffer, nullptr))
    Complete(Number, Full, Used, Used ? reinterpret_cast<ompt_buffer_cursor_t>(Full) : 0,
             /*buffer_owned=*/true);
  return true;
}

bool DeviceTrace::stop() {
  std::scoped_lock Lock(Mutex);
  enter(State::Off);
  return flush();
}

void DeviceTrace::add(ompt_record_ompt_t Record) {
  std::scoped_lock Lock(Mutex);
  if (Chosen & bit(emiFormOf(Record.type)))
    Record.type = emiFormOf(Record.type);
  if (!isOn() || !(Chosen & bit(Record.type)))
    return;
  if (!Buffer) {
    Used = Capacity = 0;
    Request(Number, &Buffer, &Capacity);
  }
  // A tool that lends no room has the record dropped, as the specification allows.
  if (Buffer && Capacity >= RecordBytes)
    std::memcpy(static_cast<std::byte *>(Buffer) + std::exchange(Used, Used + RecordBytes), &Record,
                RecordBytes);
  if (Used + RecordBytes > Capacity)
    flush();
}

} // namespace ferry::ompt
