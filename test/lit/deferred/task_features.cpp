// Deferred regions behave as the tasks that they are, also next to tasks that other code makes.
// REQUIRES: threads
// RUN: %clang -O1 -fopenmp -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %compile-cxx -O1 -fopenmp-version=52 %s %t.so -o %t && %run %t
// RUN: env OMP_CANCELLATION=true %run %t
#include <omp.h>

extern "C" omp_event_handle_t readLater(const long *Cell);

#ifdef LIBRARY
/// A task of a library that knows nothing of Ferry.
omp_event_handle_t readLater(const long *Cell) {
  omp_event_handle_t Event{};
#pragma omp task detach(Event) depend(in : Cell[0])
  {
  }
  return Event;
}
#else
#include "Inputs/gate.h"

#include <unistd.h>

static long Cell[1];

static void foreignReaderHoldsUpAWriter() {
  int *Wrote = makeFlags(1);
#pragma omp target nowait depend(in : Cell)
  (void)Cell[0];
  const omp_event_handle_t Event = readLater(Cell);
#pragma omp target nowait is_device_ptr(Wrote) depend(out : Cell)
  RAISE(Wrote);
  usleep(20000);
  EXPECT(!IS_RAISED(Wrote), "before the reader has ended");
  omp_fulfill_event(Event);
#pragma omp taskwait
  EXPECT(IS_RAISED(Wrote), "after it");
}

static void hostTaskAfterAFinishedRegion() {
  int Ran = 0;
#pragma omp target nowait depend(out : Cell)
  ++Cell[0];
  usleep(20000);
#pragma omp task depend(in : Cell) shared(Ran)
  Ran = 1;
#pragma omp taskwait
  EXPECT(Ran, "the host task");
}

static void defaultDeviceIsTheTasks() {
  int Where = -1;
  omp_set_default_device(omp_get_initial_device());
#pragma omp target nowait map(tofrom : Where) depend(out : Where)
  Where = 0;
#pragma omp target nowait map(tofrom : Where) depend(inout : Where)
  Where = currentProcessor();
  omp_set_default_device(0);
#pragma omp taskwait
  EXPECT_EQ(Where, HostFallback, "the default device when the region was met");
}

static void threadLimitIsTheRegions() {
  const int Before = omp_get_thread_limit();
#pragma omp target nowait depend(out : Cell)
  ++Cell[0];
#pragma omp target nowait depend(inout : Cell) thread_limit(1)
  ++Cell[0];
#pragma omp taskwait
  EXPECT_EQ(omp_get_thread_limit(), Before, "the encountering task's limit");
}

static void finalTaskWaits() {
#pragma omp task final(true)
  {
    int Value = 0;
#pragma omp target nowait map(from : Value)
    Value = 1;
    EXPECT_EQ(Value, 1, "an included task");
  }
#pragma omp taskwait
}

static void takesPartInATaskReduction() {
  int Sum = 0;
#pragma omp taskgroup task_reduction(+ : Sum)
  {
#pragma omp target nowait depend(out : Cell)
    ++Cell[0];
#pragma omp target nowait depend(in : Cell) in_reduction(+ : Sum) if (false)
    Sum += 2;
#pragma omp task in_reduction(+ : Sum)
    Sum += 3;
  }
  EXPECT_EQ(Sum, 5, "a region's and a task's terms");
}

static void cancelledGroup() {
  int Ran = 0;
#pragma omp taskgroup
  {
#pragma omp target nowait depend(out : Cell)
    ++Cell[0];
#pragma omp task depend(inout : Cell)
    {
#pragma omp cancel taskgroup
    }
#pragma omp target nowait depend(inout : Cell) map(Ran)
    Ran = 1;
  }
  EXPECT_EQ(Ran, !omp_get_cancellation(), "a region behind the cancellation");
}

static void runAll() {
  foreignReaderHoldsUpAWriter();
  hostTaskAfterAFinishedRegion();
  defaultDeviceIsTheTasks();
  threadLimitIsTheRegions();
  finalTaskWaits();
  takesPartInATaskReduction();
  cancelledGroup();
}

int main() {
  targetIsGpu();
#pragma omp target data map(Cell)
  {
    runAll();
#pragma omp parallel num_threads(2)
#pragma omp single
    runAll();
  }
}
#endif
