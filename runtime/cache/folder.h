// The cache's folder. Any number of threads and processes may use one at once, with no lock: a file
// appears whole or not at all, never changes, and is read whole before it is believed.
#pragma once

#include "runtime/cache/entry.h"

namespace ferry::cache {

enum class FileKind { Entry, Claim, Temporary };

/// The name of \p Key's file. A temporary one's is new each time.
std::string fileName(FileKind Kind, std::string_view Key);

struct FileInfo {
  std::string Name;
  FileKind Kind;
  uint64_t Bytes;
  /// Seconds since the epoch. For an entry it is the last use, to within an hour.
  int64_t Touched;
};

struct Removal {
  uint64_t Files = 0, Bytes = 0;
};

class Folder {
public:
  /// Fails if another user could write to it. If it is missing, and not to be made, the failure is
  /// ErrorKind::Absent.
  static Expected<Folder> open(const std::string &Path, bool Make);

  int descriptor() const { return Handle.get(); }

  /// The checked contents of the entry in the file \p Name, and its key. A file that is not there
  /// is ErrorKind::Absent; any other failure is damage.
  struct Stored {
    uint32_t Version;
    std::string Key;
    Blob Contents;
  };
  Expected<Stored> read(const std::string &Name) const;

  /// Nothing if the entry is missing or damaged. A hit counts as a use.
  std::optional<Blob> find(std::string_view Key) const;
  /// Then evicts, to stay within \p Cap.
  Error store(std::string_view Key, ByteSpan Contents, uint64_t Cap) const;

  /// Ferry's own files, least recently used first. It knows them by their names.
  std::vector<FileInfo> list() const;
  /// A file that another process has just removed is no failure.
  Error remove(const FileInfo &File, Removal &Total) const;
  /// Removes what killed processes left long ago, and entries until the rest fit \p Cap.
  Error evict(uint64_t Cap, Removal &Total, std::string_view Spared = {}) const;

private:
  explicit Folder(Descriptor Handle) : Handle(std::move(Handle)) {}

  /// Every access goes through it, so the folder that was checked is the one that is used.
  Descriptor Handle;
};

} // namespace ferry::cache
