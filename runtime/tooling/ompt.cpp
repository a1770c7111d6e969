#include "runtime/tooling/ompt.h"

#include "runtime/tooling/observer.h"
#include "runtime/tooling/ompt_buffers.h"
#include "support/settings.h"

#include <unistd.h>

extern "C" void ompt_libomp_connect(ompt_start_tool_result_t *);
extern "C" int32_t __kmpc_global_thread_num(const void *);

namespace ferry::ompt {
namespace {

/// The tool's callback for an event, or null.
#define FERRY_CALLBACK(Event) find<ompt_callback_##Event##_t>(ompt_callback_##Event)

ompt_target_t kindOf(const Episode &Of) {
  constexpr std::array Blocking{ompt_target, ompt_target_enter_data, ompt_target_exit_data,
                                ompt_target_update};
  constexpr std::array Deferred{ompt_target_nowait, ompt_target_enter_data_nowait,
                                ompt_target_exit_data_nowait, ompt_target_update_nowait};
  return (Of.NoWait ? Deferred : Blocking).at(Of.What);
}

unsigned flagsOf(uint64_t Type) {
  return (Type & map_type::To ? ompt_target_map_flag_to : 0) |
         (Type & map_type::From ? ompt_target_map_flag_from : 0) |
         (Type & map_type::Delete ? ompt_target_map_flag_delete : 0) |
         (Type & map_type::Implicit ? ompt_target_map_flag_implicit : 0);
}

// A routine is in no target region or task.
ompt_data_t *targetOf(Episode &Of) {
  return Of.What == Episode::Routine ? nullptr : reinterpret_cast<ompt_data_t *>(&Of.Tool.Target);
}
ompt_data_t *targetTaskOf(const Episode &Of) {
  return static_cast<ompt_data_t *>(Of.Tool.TargetTask);
}
ompt_id_t idOf(const Episode &Of) { return Of.What == Episode::Routine ? ompt_id_none : Of.Id; }

class Tool final : public Observer {
public:
  Tool(ompt_function_lookup_t LookUp, const std::atomic<int> &DeviceCount)
      : GetCallback(reinterpret_cast<ompt_get_callback_t>(LookUp("ompt_get_callback"))),
        GetTask(reinterpret_cast<Getter>(LookUp("ompt_get_task_data"))),
        GetTargetTask(reinterpret_cast<Getter>(LookUp("ompt_get_target_task_data"))),
        DeviceCount(DeviceCount) {}

  void onImage(const ImageEvent &Event) override {
    introduce(Event.Device, Event.Info);
    if (!Event.IsLoaded) {
      if (auto Call = FERRY_CALLBACK(device_unload))
        Call(Event.Device, Event.Id);
    } else if (auto Call = FERRY_CALLBACK(device_load)) {
      Call(Event.Device, nullptr, -1, nullptr, Event.Bytes.size(),
           const_cast<std::byte *>(Event.Bytes.data()), nullptr, Event.Id);
    }
  }

  void onBegin(Episode &Fresh) override {
    introduce(Fresh.Device, *Fresh.Info);
    if (Fresh.What == Episode::Routine || !IsActive)
      return;
    Fresh.Tool.Task = GetTask();
    Fresh.Tool.TargetTask = GetTargetTask();
    tellOfConstruct(Fresh, ompt_scope_begin);
  }

  void onItem(const EventSite &Site, const ItemEvent &Item) override {
    if (!Site.Within || !Item.Device)
      return;
    auto *Host = const_cast<void *>(Item.Host), *Device = const_cast<void *>(Item.Device);
    size_t Bytes = Item.Bytes;
    unsigned Flags = flagsOf(Item.Type);
    if (!(Item.Type & (map_type::To | map_type::From | map_type::Delete)))
      Flags |= Site.Within->What == Episode::ExitData ? ompt_target_map_flag_release
                                                      : ompt_target_map_flag_alloc;
    if (auto Emi = FERRY_CALLBACK(target_map_emi))
      Emi(targetOf(*Site.Within), 1, &Host, &Device, &Bytes, &Flags, Site.Within->Caller);
    else if (auto Plain = FERRY_CALLBACK(target_map))
      Plain(Site.Within->Id, 1, &Host, &Device, &Bytes, &Flags, Site.Within->Caller);
  }

  void onLaunch(const EventSite &Site, std::string_view, const plugin::Grid &) override {
    if (!Site.Within)
      return;
    Operation &Launch = Site.Within->Operations.back();
    if (auto Emi = FERRY_CALLBACK(target_submit_emi))
      Emi(ompt_scope_begin, targetOf(*Site.Within), &Launch.ToolId, Launch.TeamsAsked);
    else if (auto Plain = FERRY_CALLBACK(target_submit))
      Plain(Site.Within->Id, Launch.Id, Launch.TeamsAsked);
  }

  void onData(const EventSite &Site, const DataEvent &Event) override {
    if (!Site.Within || isSourceHalf(Event))
      return;
    Episode &Within = *Site.Within;
    Operation &Issued = Within.Operations.back();
    if (tellOfData(Within, Issued, ompt_scope_begin))
      return;
    const ompt_record_target_data_op_t D = describe(Within, Issued);
    if (auto Plain = FERRY_CALLBACK(target_data_op))
      Plain(idOf(Within), Issued.Id, D.optype, D.src_addr, D.src_device_num, D.dest_addr,
            D.dest_device_num, D.bytes, D.codeptr_ra);
  }

  void onIssued(const EventSite &Site, Operation &Issued) override {
    if (!Issued.isLaunch()) {
      if (!isSourceHalf(Issued.Data))
        tellOfData(*Site.Within, Issued, ompt_scope_end);
    } else if (auto Emi = FERRY_CALLBACK(target_submit_emi)) {
      Emi(ompt_scope_end, targetOf(*Site.Within), &Issued.ToolId, Issued.TeamsAsked);
    }
  }

  void onEnd(Episode &Done) override {
    if (Done.What != Episode::Routine)
      tellOfConstruct(Done, ompt_scope_end);
    if (IsActive && Traces[Done.Device].isOn())
      record(Done);
  }

  /// Hands over the last records, and takes leave of the devices.
  void finish() {
    for (unsigned Number = 0; Number < MaxDevices && IsActive; ++Number) {
      if (!IsIntroduced[Number])
        continue;
      Traces[Number].flush();
      if (auto Call = FERRY_CALLBACK(device_finalize))
        Call(Number);
    }
    IsActive = false;
  }

  std::atomic<bool> IsActive{true};

private:
  using Getter = ompt_data_t *(*)();

  template <typename Callback> Callback find(ompt_callbacks_t Event) const {
    ompt_callback_t Found = nullptr;
    return IsActive && GetCallback(Event, &Found) ? reinterpret_cast<Callback>(Found) : nullptr;
  }

  /// Other threads wait until the tool has set the device up.
  void introduce(int Number, const plugin::DeviceInfo &Info) {
    if (IsIntroduced[Number])
      return;
    std::scoped_lock Lock(IntroductionMutex);
    DeviceTrace &Trace = Traces[Number];
    if (Trace.Processors)
      return;
    Trace.Number = Number;
    Trace.Processors = std::max(Info.ComputeUnits, 1U);
    if (auto Call = FERRY_CALLBACK(device_initialize))
      Call(Number, Info.Arch.c_str(), &Trace, DeviceTrace::lookUp, nullptr);
    if (FERRY_CALLBACK(target_data_op_emi))
      Observers.BracketsCopies = true;
    IsIntroduced[Number] = true;
  }

  void tellOfConstruct(Episode &Of, ompt_scope_endpoint_t End) const {
    auto *Task = static_cast<ompt_data_t *>(Of.Tool.Task);
    if (auto Emi = FERRY_CALLBACK(target_emi))
      Emi(kindOf(Of), End, Of.Device, Task, targetTaskOf(Of), targetOf(Of), Of.Caller);
    else if (auto Plain = FERRY_CALLBACK(target))
      Plain(kindOf(Of), End, Of.Device, Task, Of.Id, Of.Caller);
  }

  /// False if the tool has no callback of the form that has a begin and an end.
  bool tellOfData(Episode &Within, Operation &Issued, ompt_scope_endpoint_t End) const {
    auto Emi = FERRY_CALLBACK(target_data_op_emi);
    if (!Emi)
      return false;
    const ompt_record_target_data_op_t D = describe(Within, Issued);
    Emi(End, targetTaskOf(Within), targetOf(Within), &Issued.ToolId, D.optype, D.src_addr,
        D.src_device_num, D.dest_addr, D.dest_device_num, D.bytes, D.codeptr_ra);
    return true;
  }

  /// A copy between devices is one operation to OMPT, which its destination reports.
  static bool isSourceHalf(const DataEvent &Event) {
    return Event.What == DataEvent::ToHost && !Event.Host;
  }

  ompt_record_target_data_op_t describe(const Episode &Within, const Operation &Done) const {
    constexpr std::array Types{ompt_target_data_alloc,
                               ompt_target_data_delete,
                               ompt_target_data_transfer_to_device,
                               ompt_target_data_transfer_from_device,
                               ompt_target_data_alloc,
                               ompt_target_data_delete,
                               ompt_target_data_associate,
                               ompt_target_data_disassociate};
    constexpr int ToAsync = ompt_target_data_alloc_async - ompt_target_data_alloc;
    const DataEvent &Event = Done.Data;
    const ompt_target_data_op_t Type = Types.at(Event.What);
    std::pair From{Event.Peer ? Event.Peer : Event.Host,
                   Event.Peer ? Event.PeerDevice : DeviceCount.load()},
        To{Event.Device, Within.Device};
    if (Type == ompt_target_data_transfer_from_device || Type == ompt_target_data_delete)
      std::swap(From, To);
    return {Done.ToolId ? Done.ToolId : Done.Id,
            static_cast<ompt_target_data_op_t>(Type + (Within.NoWait ? ToAsync : 0)),
            const_cast<void *>(From.first),
            From.second,
            const_cast<void *>(To.first),
            To.second,
            Event.Bytes,
            0,
            Within.Caller};
  }

  void record(const Episode &Done) {
    // A tool of the EMI form numbers the regions and the operations itself.
    const ompt_id_t Id = Done.Tool.Target ? Done.Tool.Target : idOf(Done);
    const auto Add = [&](ompt_callbacks_t Type, uint64_t Time,
                         const decltype(ompt_record_ompt_t::record) &Details) {
      Traces[Done.Device].add({Type, Time, static_cast<ompt_id_t>(Done.Thread), Id, Details});
    };
    const auto AddEnd = [&](ompt_scope_endpoint_t End, uint64_t Time) {
      if (Done.What != Episode::Routine)
        Add(ompt_callback_target, Time,
            {.target = {kindOf(Done), End, Done.Device, ompt_id_none, Id, Done.Caller}});
    };
    AddEnd(ompt_scope_begin, Done.BeganAt);
    for (const Operation &Each : Done.Operations) {
      const Interval When = Each.OnDevice && Each.OnDevice->End
                                ? *Each.OnDevice
                                : Interval{Each.IssuedAt, Each.IssuedAt};
      if (Each.isLaunch()) {
        Add(ompt_callback_target_submit, When.Start,
            {.target_kernel = {Each.ToolId ? Each.ToolId : Each.Id, Each.TeamsAsked,
                               static_cast<unsigned>(Each.Shape.blockCount()), When.End}});
      } else if (!isSourceHalf(Each.Data)) {
        ompt_record_target_data_op_t Details = describe(Done, Each);
        Details.end_time = When.End;
        Add(ompt_callback_target_data_op, When.Start, {.target_data_op = Details});
      }
    }
    AddEnd(ompt_scope_end, steadyNow());
  }

  const ompt_get_callback_t GetCallback;
  const Getter GetTask, GetTargetTask;
  const std::atomic<int> &DeviceCount;
  std::recursive_mutex IntroductionMutex;
  std::array<std::atomic<bool>, MaxDevices> IsIntroduced{};
  std::array<DeviceTrace, MaxDevices> Traces;
};

Tool *Started = nullptr;

/// libomp finalizes the tool first and says so afterwards. This comes before both.
[[gnu::destructor(101)]] void finishTool() {
  if (Started)
    Started->finish();
}

} // namespace

void connectNow(const std::atomic<int> &DeviceCount) {
  // libomp keeps its address, and calls its first function only if there is a tool.
  static ompt_start_tool_result_t Connection{
      [](ompt_function_lookup_t LookUp, int, ompt_data_t *) {
        Started =
            new Tool(LookUp, *static_cast<const std::atomic<int> *>(Connection.tool_data.ptr));
        return static_cast<int>(Observers.add(*Started));
      },
      [](ompt_data_t *) { Started->IsActive = false; },
      {.ptr = const_cast<std::atomic<int> *>(&DeviceCount)}};
  // libomp looks started to other threads while it is still starting the tool. It has a thread wait
  // for that only when it first numbers it.
  __kmpc_global_thread_num(nullptr);
  static std::once_flag Once;
  std::call_once(Once, ompt_libomp_connect, &Connection);
  IsConnected.store(true, std::memory_order_release);
}

} // namespace ferry::ompt
