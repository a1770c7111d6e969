// Places and affinity formats. A GPU's threads are not bound, and it has no places.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

constexpr uint32_t MaxLine = 255;
FERRY_SHARED char TeamsFormat[MaxLine + 1];

const char *formatOrDefault(const char *Format) {
  if (Format && *Format)
    return Format;
  return team().HasAffinityFormat ? (const char *)TeamsFormat : "team %t thread %n of %N level %L";
}

/// Fills a buffer as far as it reaches, and counts all that was put.
class Writer {
public:
  Writer(char *Buffer, size_t Capacity) : Buffer(Buffer), Capacity(Buffer ? Capacity : 0) {}

  void put(char C, int64_t Times = 1) {
    for (; Times > 0; --Times, ++Length)
      if (Length + 1 < Capacity)
        Buffer[Length] = C;
  }
  void put(const char *Text) {
    while (*Text)
      put(*Text++);
  }
  size_t finish() {
    if (Capacity != 0)
      Buffer[min(Length, Capacity - 1)] = 0;
    return Length;
  }

private:
  char *Buffer;
  size_t Capacity, Length = 0;
};

[[gnu::noinline]] bool skip(const char *&Format, const char *Prefix) {
  const char *Rest = Format;
  while (*Prefix)
    if (*Rest++ != *Prefix++)
      return false;
  Format = Rest;
  return true;
}

constexpr int64_t Undefined = INT64_MIN;

/// Reads a field's name, and returns its value.
int64_t readField(const char *&Format) {
  const auto Is = [&](const char *Short, const char *Long) {
    return skip(Format, Short) || skip(Format, Long);
  };
  if (Is("t", "{team_num}"))
    return gpu::blockId();
  if (Is("T", "{num_teams}"))
    return gpu::blockCount();
  if (Is("L", "{nesting_level}"))
    return level();
  if (Is("n", "{thread_num}"))
    return currentPlace().Id;
  if (Is("N", "{num_threads}"))
    return currentPlace().Size;
  if (Is("a", "{ancestor_tnum}"))
    return level() == 0 ? -1 : level() == 2 ? int64_t{outermostPlace().Id} : 0;
  if (Is("i", "{native_thread_id}"))
    return gpu::flatThreadId();
  if (*Format == '{')
    while (*Format && *Format != '}')
      ++Format;
  Format += *Format != 0;
  return Undefined;
}

/// \p Format is just past the field's percent sign.
[[gnu::noinline]] void putField(Writer &Out, const char *&Format) {
  const bool PadsWithZeros = skip(Format, "0.");
  const bool PadsLeft = PadsWithZeros || skip(Format, ".");
  int64_t Padding = 0;
  while (*Format >= '0' && *Format <= '9')
    Padding = min<int64_t>(Padding * 10 + (*Format++ - '0'), INT32_MAX);
  const int64_t Value = readField(Format);

  char Digits[12] = {};
  char *First = Digits + sizeof(Digits) - 1;
  for (uint32_t Rest = Value; Value >= 0 && (Rest != 0 || !*First); Rest /= 10)
    *--First = char('0' + Rest % 10);
  const char *Text = Value == Undefined ? "undefined" : Value < 0 ? "-1" : First;
  for (const char *C = Text; *C; ++C)
    --Padding;
  Out.put(PadsWithZeros && Value >= 0 ? '0' : ' ', PadsLeft ? Padding : 0);
  Out.put(Text);
  Out.put(' ', PadsLeft ? 0 : Padding);
}

size_t copy(char *Buffer, size_t Capacity, const char *Text) {
  Writer Out(Buffer, Capacity);
  Out.put(Text);
  return Out.finish();
}

} // namespace

extern "C" {

int omp_get_proc_bind() { return 0; }
int omp_get_num_places() { return 0; }
int omp_get_place_num() { return -1; }
int omp_get_place_num_procs(int) { return 0; }
void omp_get_place_proc_ids(int, int *) {}
int omp_get_partition_num_places() { return 0; }
void omp_get_partition_place_nums(int *) {}

// omp.h renames these four.

void ompc_set_affinity_format(const char *Format) {
  if (copy((char *)TeamsFormat, sizeof(TeamsFormat), Format) > MaxLine)
    fail("ferry: error: an affinity format on a GPU has at most %llu characters\n", MaxLine);
  team().HasAffinityFormat = true;
}

size_t ompc_get_affinity_format(char *Buffer, size_t Capacity) {
  return copy(Buffer, Capacity, formatOrDefault(nullptr));
}

size_t ompc_capture_affinity(char *Buffer, size_t Capacity, const char *Format) {
  Writer Out(Buffer, Capacity);
  for (Format = formatOrDefault(Format); *Format;) {
    if (skip(Format, "%%"))
      Out.put('%');
    else if (skip(Format, "%"))
      putField(Out, Format);
    else
      Out.put(*Format++);
  }
  return Out.finish();
}

void ompc_display_affinity(const char *Format) {
  char Line[MaxLine + 1];
  const bool IsCut = ompc_capture_affinity(Line, sizeof(Line), Format) > MaxLine;
  print("%s%s\n", Line, IsCut ? "..." : "");
}

} // extern "C"
