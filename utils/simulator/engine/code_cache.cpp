#include "utils/simulator/engine/code_cache.h"

#include "runtime/cache/folder.h"
#include "support/settings.h"

#include <mutex>
#include <set>
#include <unistd.h>

namespace ferry::sim {
namespace {

/// Less code is made so quickly that it is not worth a file.
constexpr size_t LeastSavedBytes = 32 << 10;

std::mutex Mutex;
std::set<CodeCache *> Live;
const pid_t Process = getpid();

/// An object follows this in the entry.
struct ObjectHeader {
  std::array<char, cache::DigestDigits> Digest;
  uint64_t Bytes;
};

/// Calls \p Use with the folder and its cap. Without a cache, runs are only slower.
template <typename Function> void withFolder(bool Make, Function Use) {
  Expected<CacheSettings> Chosen = CacheSettings::fromEnvironment();
  if (!Chosen || !Chosen->Bytes || Chosen->Folder.empty())
    return;
  if (Expected<cache::Folder> Disk = cache::Folder::open(Chosen->Folder, Make))
    Use(*Disk, Chosen->Bytes);
}

[[gnu::destructor]] void saveAtExit() {
  if (getpid() == Process)
    CodeCache::saveAll();
}

} // namespace

CodeCache::CodeCache(std::string Key) : Key(std::move(Key)) {
  const std::scoped_lock Lock(Mutex);
  Live.insert(this);
}

CodeCache::~CodeCache() {
  const std::scoped_lock Lock(Mutex);
  Live.erase(this);
  save();
}

ByteSpan CodeCache::find(const std::string &Digest) {
  const std::scoped_lock Lock(Mutex);
  if (!std::exchange(IsLoaded, true))
    load();
  const auto Found = Objects.find(Digest);
  return Found == Objects.end() ? ByteSpan() : Found->second;
}

void CodeCache::add(const std::string &Digest, ByteSpan Object) {
  const std::scoped_lock Lock(Mutex);
  Objects.try_emplace(Digest, Object.begin(), Object.end());
  UnsavedBytes += Object.size();
}

void CodeCache::saveAll() {
  const std::scoped_lock Lock(Mutex);
  for (CodeCache *Each : Live)
    Each->save();
}

void CodeCache::load() {
  withFolder(/*Make=*/false, [&](const cache::Folder &Disk, uint64_t) {
    const Blob Entry = Disk.find(Key).value_or(Blob());
    for (uint64_t At = 0; const auto Header = readAt<ObjectHeader>(Entry, At);) {
      const ByteSpan Object = slice(Entry, At + sizeof *Header, Header->Bytes);
      Objects.try_emplace({Header->Digest.begin(), Header->Digest.end()}, Object.begin(),
                          Object.end());
      At += sizeof *Header + Object.size();
    }
  });
}

void CodeCache::save() {
  if (std::exchange(UnsavedBytes, 0) < LeastSavedBytes)
    return;
  Blob Entry;
  for (const auto &[Digest, Object] : Objects) {
    ObjectHeader Header{{}, Object.size()};
    Digest.copy(Header.Digest.data(), Header.Digest.size());
    for (const ByteSpan Part : {ByteSpan(std::as_bytes(std::span(&Header, 1))), ByteSpan(Object)})
      Entry.insert(Entry.end(), Part.begin(), Part.end());
  }
  withFolder(/*Make=*/true, [&](const cache::Folder &Disk, uint64_t Cap) {
    std::ignore = Disk.store(Key, Entry, Cap);
  });
}

} // namespace ferry::sim
