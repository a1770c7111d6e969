// A file of a record: bulk contents and a manifest, each with a checksum. docs/replay.md gives the
// format.
#pragma once

#include "support/files.h"

#include <memory>

namespace ferry::record {

inline constexpr uint32_t FormatVersion = 1;
inline constexpr uint64_t MostManifestBytes = 256 << 20;

/// The file gets its name only when it is whole, so a crash leaves the one before.
class ArchiveWriter {
public:
  explicit ArchiveWriter(std::string Path);
  ~ArchiveWriter();

  /// The bytes of the contents so far.
  uint64_t size() const { return Size; }
  Error append(ByteSpan Bytes);
  /// Gives the manifest's checksum, which stands for the whole file.
  Expected<std::string> finish(std::string_view Manifest);

private:
  struct State;
  const std::string Path;
  const std::unique_ptr<State> Own;
  uint64_t Size = 0;
};

class Archive {
public:
  /// Checks all but the contents, so it takes little time however large they are.
  static Expected<Archive> open(const std::string &Path);
  Error verifyContents() const;

  ByteSpan Contents;
  std::string_view Manifest, Checksum;

private:
  Archive(MappedFile File, std::string Path) : File(std::move(File)), Path(std::move(Path)) {}

  MappedFile File;
  std::string Path;
  std::string_view ContentsChecksum;
};

} // namespace ferry::record
