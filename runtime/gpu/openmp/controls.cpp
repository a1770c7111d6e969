// The routines that set and read OpenMP's internal control variables.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/task_frame.h"

using namespace ferry;
using namespace ferry::device;

namespace {

// The numbers of omp.h.
enum ScheduleKind : uint32_t { Static = 1, Dynamic, Guided, Auto, Monotonic = 1U << 31 };

} // namespace

extern "C" {

/// Inside a region it could only size nested ones, which always have one thread.
void omp_set_num_threads(int Count) {
  if (level() != 0)
    return;
  TaskFrame *Frame = currentFrame();
  (Frame ? Frame->Values : team().Initial).Threads =
      min<uint32_t>(max(Count, 1), threadLimit(team().ExecMode));
}
int omp_get_max_threads() { return level() == 0 ? controls().Threads : 1; }

void omp_set_dynamic(int IsOn) { ownControls().IsDynamic = IsOn; }
int omp_get_dynamic() { return controls().IsDynamic; }

void omp_set_max_active_levels(int Levels) {
  if (Levels >= 0)
    ownControls().MayBeActive = Levels > 0;
}
int omp_get_max_active_levels() { return controls().MayBeActive; }
int omp_get_supported_active_levels() { return 1; }

void omp_set_nested(int IsOn) {
  if (IsOn)
    ownControls().MayBeActive = true;
}
int omp_get_nested() { return 0; }

void omp_set_schedule(uint32_t Kind, int Chunk) {
  const uint32_t Basic = Kind & ~Monotonic;
  if (Basic < Static || Basic > Auto)
    fail("ferry: error: omp_set_schedule was given the kind %llu; use one of omp_sched_t\n", Basic);
  Controls &Values = ownControls();
  Values.ScheduleKind = Basic;
  Values.IsMonotonic = Kind & Monotonic;
  Values.Chunk = max(Chunk, Basic == Static ? 0 : 1);
}
void omp_get_schedule(uint32_t *Kind, int *Chunk) {
  const Controls Values = controls();
  *Kind = Values.ScheduleKind | (Values.IsMonotonic ? Monotonic : 0U);
  *Chunk = Values.Chunk;
}

void omp_set_default_device(int Device) { ownControls().DefaultDevice = Device; }
int omp_get_default_device() { return controls().DefaultDevice; }

// No teams construct can follow these in a kernel, and the host sizes the next one.
void omp_set_num_teams(int Count) { team().MaxTeams = max(Count, 1); }
int omp_get_max_teams() { return team().MaxTeams; }
void omp_set_teams_thread_limit(int Count) { team().TeamsThreadLimit = max(Count, 1); }
int omp_get_teams_thread_limit() { return team().TeamsThreadLimit; }

// Cancellation is off, as it is on the host by default. So `cancel` constructs have no effect.
int omp_get_cancellation() { return 0; }
int32_t __kmpc_cancel(const Ident *, RegionHint, int32_t /*Construct*/) { return 0; }
int32_t __kmpc_cancellationpoint(const Ident *, RegionHint, int32_t /*Construct*/) { return 0; }

/// The answer is omp_control_tool_notool.
int omp_control_tool(int, int, void *) { return -2; }

void omp_display_env(int /*Verbose*/) {
  print("OPENMP DISPLAY ENVIRONMENT BEGIN\n"
        "  [device] OMP_CANCELLATION='FALSE'\n"
        "  [device] OMP_DYNAMIC='FALSE'\n"
        "  [device] OMP_MAX_ACTIVE_LEVELS='1'\n"
        "  [device] OMP_MAX_TASK_PRIORITY='0'\n"
        "  [device] OMP_NUM_THREADS='%llu'\n"
        "  [device] OMP_PROC_BIND='FALSE'\n"
        "  [device] OMP_SCHEDULE='STATIC,1'\n"
        "  [device] OMP_THREAD_LIMIT='%llu'\n"
        "OPENMP DISPLAY ENVIRONMENT END\n",
        threadLimit(team().ExecMode), threadLimit(team().ExecMode));
}

/// The `error` directive.
void __kmpc_error(const Ident *Where, int32_t Severity, const char *Message) {
  constexpr int32_t Warning = 1;
  // The source is ";file;function;line;column;;".
  const char *File = Where->Source + 1;
  uint32_t FileLength = 0, Line = 0, Field = 0;
  for (const char *C = File; *C; ++C) {
    if (*C == ';')
      ++Field;
    else if (Field == 0)
      ++FileLength;
    else if (Field == 2)
      Line = Line * 10 + (*C - '0');
  }
  char Name[96];
  const uint32_t Kept = min<uint32_t>(FileLength, sizeof(Name) - 1);
  for (uint32_t I = 0; I < Kept; ++I)
    Name[I] = File[FileLength - Kept + I];
  Name[Kept] = 0;
  print("ferry: %s: %s:%llu: %s\n", Severity == Warning ? "warning" : "error", Name, Line,
        Message ? Message : "the program reached an error directive");
  if (Severity != Warning)
    __builtin_trap();
}

} // extern "C"
