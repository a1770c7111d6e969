// A tool that traces a device gets a record of each construct, copy and kernel, with the device's
// times, in its own buffers. It can pause, choose types, flush and stop.
// RUN: %compile -O1 -Wno-unused-parameter %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <omp-tools.h>

#define ENTRY(Name) ((Name##_t)LookUp(#Name))

static ompt_function_lookup_t LookUp;
static ompt_device_t *Device;
static ompt_record_ompt_t Records[100];
static int Count, Lent, Data[1 << 16];

static void lend(int Number, ompt_buffer_t **Buffer, size_t *Bytes) {
  *Buffer = malloc(*Bytes = 3 * sizeof(ompt_record_ompt_t) + 5);
  ++Lent;
}

static void takeBack(int Number, ompt_buffer_t *Buffer, size_t Bytes, ompt_buffer_cursor_t At,
                     int IsOwned) {
  do {
    EXPECT_EQ(ENTRY(ompt_get_record_type)(Buffer, At), ompt_record_ompt, "record %d", Count);
    Records[Count++] = *ENTRY(ompt_get_record_ompt)(Buffer, At);
  } while (ENTRY(ompt_advance_buffer_cursor)(Device, Buffer, Bytes, At, &At));
  Lent -= IsOwned;
  free(Buffer);
}

static void onDevice(int Number, const char *Type, ompt_device_t *Handle,
                     ompt_function_lookup_t Entries, const char *Notes) {
  Device = Handle, LookUp = Entries;
  EXPECT_EQ(ENTRY(ompt_set_trace_ompt)(Device, 1, 0), ompt_set_always, "every type");
  EXPECT_EQ(ENTRY(ompt_set_trace_ompt)(Device, 1, ompt_callback_work), ompt_set_never,
            "a type that no device has");
  EXPECT(ENTRY(ompt_start_trace)(Device, lend, takeBack) &&
             ENTRY(ompt_get_device_num_procs)(Device) > 0,
         "the start");
}

static int start(ompt_function_lookup_t Entries, int Host, ompt_data_t *Tool) {
  return ((ompt_set_callback_t)Entries("ompt_set_callback"))(
             ompt_callback_device_initialize, (ompt_callback_t)onDevice) == ompt_set_always;
}

static void finish(ompt_data_t *Tool) { EXPECT_EQ(Lent, 0, "buffers that never came back"); }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Runtime) {
  static ompt_start_tool_result_t Result = {start, finish, {0}};
  return &Result;
}

static void region(void) {
#pragma omp target map(tofrom : Data)
  ++Data[0];
}

static int recordsOfRegion(void) {
  Count = 0;
  region();
  ENTRY(ompt_flush_trace)(Device);
  return Count;
}

int main(void) {
  const double Before = omp_get_wtime();
  EXPECT_EQ(recordsOfRegion(), 7, "begin, allocation, copy, kernel, copy, deletion and end");
  const ompt_record_ompt_t *In = &Records[2], *Kernel = &Records[3], *Out = &Records[4];
  EXPECT(Records[0].record.target.endpoint == ompt_scope_begin &&
             Records[6].record.target.endpoint == ompt_scope_end,
         "the construct");
  EXPECT(In->record.target_data_op.src_addr == Data &&
             Out->record.target_data_op.bytes == sizeof Data,
         "the copies");
  EXPECT(Kernel->type == ompt_callback_target_submit &&
             Kernel->record.target_kernel.granted_num_teams == 1 &&
             Kernel->target_id == Records[0].target_id,
         "the kernel");
  EXPECT(In->time < In->record.target_data_op.end_time && In->time < Kernel->time &&
             Kernel->time < Kernel->record.target_kernel.end_time && Kernel->time < Out->time,
         "the order of the times");
  const double OnHost = ENTRY(ompt_translate_time)(Device, Kernel->time);
  EXPECT(Before - 1 < OnHost && OnHost < omp_get_wtime() + 1 &&
             Records[6].time <= ENTRY(ompt_get_device_time)(Device),
         "the clocks");

  ENTRY(ompt_pause_trace)(Device, 1);
  EXPECT_EQ(recordsOfRegion(), 0, "in a pause");
  ENTRY(ompt_pause_trace)(Device, 0);
  ENTRY(ompt_set_trace_ompt)(Device, 0, 0);
  ENTRY(ompt_set_trace_ompt)(Device, 1, ompt_callback_target_submit_emi);
  EXPECT(recordsOfRegion() == 1 && Records[0].type == ompt_callback_target_submit_emi, "one type");
  ENTRY(ompt_stop_trace)(Device);
  EXPECT_EQ(recordsOfRegion(), 0, "after the stop");

  // The exit hands this one's buffer back.
  ENTRY(ompt_start_trace)(Device, lend, takeBack);
  region();
  return Lent != 1 || Data[0] != 5;
}
