// An interop object holds the driver's own handles, and work in its stream is ordered with the
// program's tasks. A device without a foreign runtime gives omp_interop_none.
// RUN: %compile -O1 -fopenmp-version=52 %s -o %t && %run %t
#include "../Inputs/foreign_copies.h"

static void checkProperties(omp_interop_t Object, int Runtime) {
  int Code = 99;
  EXPECT(!strcmp(omp_get_interop_str(Object, omp_ipr_fr_name, &Code),
                 Runtime == Cuda ? "cuda" : "hsa"),
         "name");
  EXPECT_EQ(Code, omp_irc_success, "name");
  EXPECT_EQ(omp_get_interop_int(Object, omp_ipr_vendor, NULL), Runtime == Cuda ? 11 : 1, "vendor");
  EXPECT_EQ(omp_get_interop_int(Object, omp_ipr_device_num, NULL), 0, "device");
  EXPECT(!omp_get_interop_int(Object, omp_ipr_targetsync, &Code), "a pointer as an integer");
  EXPECT_EQ(Code, omp_irc_type_ptr, "a pointer as an integer");
  EXPECT(strstr(omp_get_interop_rc_desc(Object, Code), "omp_get_interop_ptr"), "its description");
  EXPECT(!omp_get_interop_ptr(Object, omp_ipr_platform, &Code), "platform");
  EXPECT_EQ(Code, omp_irc_no_value, "platform");
  omp_get_interop_ptr(Object, omp_get_num_interop_properties(Object), &Code);
  EXPECT_EQ(Code, omp_irc_out_of_range, "past the last property");
  EXPECT(!strcmp(omp_get_interop_name(Object, omp_ipr_targetsync), "targetsync"), "a name");
  EXPECT(omp_get_interop_type_desc(Object, omp_ipr_device), "a type");
}

int main(void) {
  int *First = omp_target_alloc(Words * sizeof(int), 0), Sum = 0, Code = 0;
  int *Second = omp_target_alloc(Words * sizeof(int), 0);
  omp_interop_t Object = &Sum;
  if (!targetIsGpu()) {
#pragma omp interop init(targetsync : Object)
    omp_get_interop_int(Object, omp_ipr_fr_id, &Code);
    EXPECT(Object == omp_interop_none && Code == omp_irc_empty, "the host device");
#pragma omp interop use(Object)
#pragma omp interop destroy(Object)
    return 0;
  }

#pragma omp target is_device_ptr(First) nowait depend(out : Sum)
  for (int Index = 0; Index < Words; ++Index)
    First[Index] = Index;
#pragma omp interop init(target, targetsync : Object) depend(in : Sum)
  int Runtime = omp_get_interop_int(Object, omp_ipr_fr_id, NULL);
  EXPECT(Runtime == Cuda || Runtime == Hsa, "the runtime is %d", Runtime);
  checkProperties(Object, Runtime);
  (Runtime == Cuda ? copyWithCuda : copyWithHsa)(Object, Second, First);
#pragma omp interop use(Object) nowait depend(out : Sum)
#pragma omp target is_device_ptr(Second) map(tofrom : Sum) nowait depend(inout : Sum)
  for (int Index = 0; Index < Words; ++Index)
    Sum += Second[Index]++;
#pragma omp interop use(Object) depend(in : Sum)
  EXPECT_EQ(Sum, Words * (Words - 1) / 2, "foreign work between two regions");

  (Runtime == Cuda ? copyWithCuda : copyWithHsa)(Object, First, Second);
#pragma omp interop destroy(Object)
  EXPECT(Object == omp_interop_none, "after destroy");
  omp_target_memcpy(&Sum, First, sizeof Sum, 0, 0, omp_get_initial_device(), 0);
  EXPECT_EQ(Sum, 1, "destroy waits for the stream");
}
