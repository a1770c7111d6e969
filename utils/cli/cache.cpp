#include "runtime/cache/folder.h"
#include "support/errors.h"
#include "support/parse.h"
#include "support/settings.h"
#include "utils/cli/commands.h"

#include <array>
#include <cstdio>
#include <ctime>

namespace ferry::cli {
namespace {

using namespace cache;

void say(const std::string &Line) { std::puts(printable(Line).c_str()); }

std::string sizeText(uint64_t Bytes) {
  return Bytes < 1 << 20 ? format("{:.1f} KiB", Bytes / 1024.0)
                         : format("{:.1f} MiB", Bytes / double(1 << 20));
}

std::string timeText(time_t Seconds) {
  std::array<char, 32> Text{};
  if (std::tm Local{}; localtime_r(&Seconds, &Local))
    std::strftime(Text.data(), Text.size(), "%F %R", &Local);
  return Text.data();
}

std::string counted(uint64_t Count, const char *One, const char *Several) {
  return format("{} {}", Count, Count == 1 ? One : Several);
}

struct Inspected {
  FileInfo File;
  std::string Key, Damage;
};

/// Leaves out what another process removes meanwhile.
std::vector<Inspected> inspectEntries(const Folder &In) {
  std::vector<Inspected> Entries;
  for (const FileInfo &File : In.list()) {
    if (File.Kind != FileKind::Entry)
      continue;
    if (Expected<Folder::Stored> Found = In.read(File.Name))
      Entries.push_back({File,
                         Found->Version > FormatVersion
                             ? format("(format {}, of a later release)", Found->Version)
                             : Found->Key,
                         ""});
    else if (!Found.error().is(ErrorKind::Absent))
      Entries.push_back({File, "", Found.error().message()});
  }
  return Entries;
}

Error list(const Folder &In, const CacheSettings &Chosen) {
  const std::vector<Inspected> Entries = inspectEntries(In);
  uint64_t Bytes = 0;
  for (const auto &[File, Key, Damage] : Entries) {
    say(format("{}  {:>10}  {}", timeText(File.Touched), sizeText(File.Bytes),
               Damage.empty() ? Key : format("(damaged: {})", Damage)));
    Bytes += File.Bytes;
  }
  say(format("{} in {}: {} of {}", counted(Entries.size(), "entry", "entries"), Chosen.Folder,
             sizeText(Bytes), sizeText(Chosen.Bytes)));
  return {};
}

Error verify(const Folder &In) {
  const std::vector<Inspected> Entries = inspectEntries(In);
  size_t Damaged = 0;
  for (const Inspected &Each : Entries)
    if (!Each.Damage.empty()) {
      say(format("{}: {}", Each.File.Name, Each.Damage));
      ++Damaged;
    }
  if (Damaged)
    return failure("{} of {} damaged; a run that needs one rebuilds it, and `ferry cache prune` "
                   "removes them",
                   Damaged, counted(Entries.size(), "entry", "entries"));
  say(counted(Entries.size(), "entry", "entries") + ", none damaged");
  return {};
}

Error prune(const Folder &In, uint64_t Cap, Removal &Total) {
  for (const Inspected &Each : inspectEntries(In))
    if (!Each.Damage.empty())
      FERRY_TRY(In.remove(Each.File, Total));
  return In.evict(Cap, Total);
}

Error clear(const Folder &In, Removal &Total) {
  for (const FileInfo &Each : In.list())
    FERRY_TRY(In.remove(Each, Total));
  return {};
}

} // namespace

Error manageCache(CacheAction Action) {
  Expected<CacheSettings> Chosen = CacheSettings::fromEnvironment();
  if (!Chosen)
    return Chosen.takeError();
  if (Chosen->Folder.empty())
    return failure("there is no cache, since HOME is not set; set FERRY_CACHE_DIR");
  Expected<Folder> In = Folder::open(Chosen->Folder, /*Make=*/false);
  if (In.error().is(ErrorKind::Absent)) {
    say(format("there is no cache yet in {}", Chosen->Folder));
    return {};
  }
  if (!In)
    return In.takeError().context(format("the cache in '{}' cannot be used", Chosen->Folder));
  if (Action == CacheAction::List)
    return list(*In, *Chosen);
  if (Action == CacheAction::Verify)
    return verify(*In);
  Removal Total;
  Error Outcome =
      Action == CacheAction::Prune ? prune(*In, Chosen->Bytes, Total) : clear(*In, Total);
  say(format("removed {}, {}", counted(Total.Files, "file", "files"), sizeText(Total.Bytes)));
  return Outcome;
}

} // namespace ferry::cli
