// A tool hears of each device, image, construct, item, launch and data operation, in either form.
// UNSUPPORTED: eager
// RUN: %compile -O1 -Wno-unused-parameter %s -o %t
// RUN: %run %t | FileCheck %s
// RUN: env EMI=1 %run %t | FileCheck %s
#define _GNU_SOURCE
#include "../Inputs/expect.h"

#include <dlfcn.h>
#include <omp-tools.h>

static int Data[64], Spare[64], Host;

static void requireOwn(const void *Code) {
  Dl_info Caller, Program;
  EXPECT(dladdr(Code, &Caller) && dladdr(Data, &Program) && Caller.dli_fbase == Program.dli_fbase,
         "the return address is the program's");
}

static void onDevice(int Number, const char *Type, ompt_device_t *Handle,
                     ompt_function_lookup_t LookUp, const char *Notes) {
  printf("device %d starts\n", Number);
}
static void onDeviceEnd(int Number) { printf("device %d ends\n", Number); }
static void onLoad(int Number, const char *File, int64_t Offset, void *InFile, size_t Bytes,
                   void *Image, void *OnDevice, uint64_t Id) {
  printf("device %d loads %.3s\n", Number, (char *)Image + 1);
}

static void onTarget(ompt_target_t Kind, ompt_scope_endpoint_t End, int Device, ompt_data_t *Task,
                     ompt_id_t Id, const void *Code) {
  requireOwn(Code);
  EXPECT(Id && Task && Device == 0, "a construct's details");
  printf("%s %d\n", End == ompt_scope_begin ? "begin" : "end", Kind);
}

static void onData(ompt_id_t Target, ompt_id_t Id, ompt_target_data_op_t Type, void *From,
                   int FromDevice, void *To, int ToDevice, size_t Bytes, const void *Code) {
  requireOwn(Code);
  printf("  data %d: %s to %s, %zu bytes%s\n", Type,
         From == Data         ? "Data"
         : FromDevice == Host ? "host"
                              : "device",
         To == Data         ? "Data"
         : ToDevice == Host ? "host"
                            : "device",
         Bytes, Target ? "" : ", no construct");
}

static void onSubmit(ompt_id_t Target, ompt_id_t Id, unsigned Teams) {
  printf("  launch %u\n", Teams);
}

static void onMap(ompt_id_t Target, unsigned Count, void **OnHost, void **OnDevice, size_t *Bytes,
                  unsigned *Flags, const void *Code) {
  printf("  item %zu flags %u\n", *Bytes, *Flags);
}

// What the tool stores at a begin is there at the end.
static void onTargetEmi(ompt_target_t Kind, ompt_scope_endpoint_t End, int Device,
                        ompt_data_t *Task, ompt_data_t *TargetTask, ompt_data_t *Target,
                        const void *Code) {
  if (End == ompt_scope_begin)
    Target->value = 7;
  onTarget(Kind, End, Device, Task, Target->value, Code);
}

static void onDataEmi(ompt_scope_endpoint_t End, ompt_data_t *TargetTask, ompt_data_t *Target,
                      ompt_id_t *Id, ompt_target_data_op_t Type, void *From, int FromDevice,
                      void *To, int ToDevice, size_t Bytes, const void *Code) {
  if (End == ompt_scope_begin)
    *Id = 9;
  else if (*Id == 9)
    onData(Target ? Target->value : 0, *Id, Type, From, FromDevice, To, ToDevice, Bytes, Code);
}

static void onSubmitEmi(ompt_scope_endpoint_t End, ompt_data_t *Target, ompt_id_t *Id,
                        unsigned Teams) {
  if (End == ompt_scope_begin)
    *Id = 9;
  else if (*Id == 9 && Target->value == 7)
    onSubmit(7, *Id, Teams);
}

static void onMapEmi(ompt_data_t *Target, unsigned Count, void **OnHost, void **OnDevice,
                     size_t *Bytes, unsigned *Flags, const void *Code) {
  onMap(Target->value, Count, OnHost, OnDevice, Bytes, Flags, Code);
}

static int start(ompt_function_lookup_t LookUp, int InitialDevice, ompt_data_t *Tool) {
  const ompt_set_callback_t Set = (ompt_set_callback_t)LookUp("ompt_set_callback");
#define SET(Event, Function) Set(ompt_callback_##Event, (ompt_callback_t)(Function))
  Host = InitialDevice;
  SET(device_initialize, onDevice), SET(device_finalize, onDeviceEnd), SET(device_load, onLoad);
  SET(target, onTarget), SET(target_data_op, onData), SET(target_submit, onSubmit),
      SET(target_map, onMap);
  // These replace the plain ones.
  if (getenv("EMI"))
    SET(target_emi, onTargetEmi), SET(target_data_op_emi, onDataEmi),
        SET(target_submit_emi, onSubmitEmi), SET(target_map_emi, onMapEmi);
  return 1;
}

static void finish(ompt_data_t *Tool) { puts("the tool ends"); }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Runtime) {
  static ompt_start_tool_result_t Result = {start, finish, {0}};
  return &Result;
}

int main(void) {
  // CHECK: device 0 starts
  // CHECK-NEXT: begin 2
  // CHECK-NEXT: data 1: Data to device, 256 bytes
  // CHECK-NEXT: item 256 flags 1
  // CHECK-NEXT: data 2: Data to device, 256 bytes
  // CHECK-NEXT: end 2
#pragma omp target enter data map(to : Data)
  // CHECK-NEXT: begin 1
  // CHECK-NEXT: device 0 loads ELF
  // CHECK-NEXT: item 256 flags 35
  // CHECK-NEXT: launch 2
  // CHECK-NEXT: end 1
#pragma omp target teams distribute num_teams(2)
  for (int I = 0; I < 64; ++I)
    Data[I] = I;
  // CHECK-NEXT: begin 12
  // CHECK-NEXT: item 256 flags 2
  // CHECK-NEXT: data 19: device to Data, 256 bytes
  // CHECK-NEXT: end 12
#pragma omp target update from(Data) nowait
#pragma omp taskwait
  // CHECK-NEXT: begin 3
  // CHECK-NEXT: item 256 flags 8
  // CHECK-NEXT: data 4: device to Data, 256 bytes
  // CHECK-NEXT: end 3
#pragma omp target exit data map(release : Data)

  // CHECK-NEXT: data 1: host to device, 256 bytes, no construct
  // CHECK-NEXT: data 2: Data to device, 256 bytes, no construct
  // CHECK-NEXT: data 5: host to device, 256 bytes, no construct
  // CHECK-NEXT: data 6: host to device, 256 bytes, no construct
  // CHECK-NEXT: data 4: device to host, 256 bytes, no construct
  void *Memory = omp_target_alloc(sizeof Data, 0);
  omp_target_memcpy(Memory, Data, sizeof Data, 0, 0, 0, Host);
  omp_target_associate_ptr(Spare, Memory, sizeof Spare, 0, 0);
  omp_target_disassociate_ptr(Spare, 0);
  omp_target_free(Memory, 0);
  // CHECK-NEXT: device 0 ends
  // CHECK-NEXT: the tool ends
  return Data[63] != 63;
}
