// Whole files, through descriptors. A failure's message is the system's, without the file's name.
#pragma once

#include "support/elf_file.h"

#include <ferry/error.h>

#include <unistd.h>

namespace ferry {

using Blob = std::vector<std::byte>;

inline ByteSpan bytesOf(std::string_view Text) { return std::as_bytes(std::span(Text)); }
inline std::string_view textOf(ByteSpan Bytes) {
  return {reinterpret_cast<const char *>(Bytes.data()), Bytes.size()};
}

/// The failure that errno describes.
Error systemFailure();

/// Owns a file descriptor. False if the call that should have given one failed.
class Descriptor {
public:
  explicit Descriptor(int Raw = -1) : Raw(Raw) {}
  Descriptor(Descriptor &&Other) noexcept : Raw(std::exchange(Other.Raw, -1)) {}
  Descriptor &operator=(Descriptor Other) noexcept {
    std::swap(Raw, Other.Raw);
    return *this;
  }
  ~Descriptor() { (void)close(); }

  explicit operator bool() const { return Raw >= 0; }
  int get() const { return Raw; }

  /// From the file's start, wherever the descriptor stands.
  Expected<Blob> readAll() const;
  /// The file is empty so far.
  Error writeAll(ByteSpan Bytes) const;
  /// A network file system may report a failed write only here.
  Error close();

private:
  int Raw;
};

/// Empty if the file cannot be read.
std::string readText(const std::string &Path);

/// In order, without "." and "..". Empty if the folder cannot be read.
std::vector<std::string> namesIn(const std::string &Folder);

/// The file that the code at \p Address was loaded from, with no link in its path, or nothing.
std::string fileOfCode(const void *Address);

/// A large file, of which only the pages that are touched get read.
class MappedFile {
public:
  static Expected<MappedFile> open(const std::string &Path);
  MappedFile(MappedFile &&Other) noexcept : Bytes(std::exchange(Other.Bytes, {})) {}
  ~MappedFile();

  ByteSpan bytes() const { return Bytes; }

private:
  explicit MappedFile(ByteSpan Bytes) : Bytes(Bytes) {}
  ByteSpan Bytes;
};

/// In hexadecimal, the linker's hash of an ELF file, which is the same on every node that has a
/// copy. Empty if there is none.
std::string buildIdOf(const std::string &Path);

} // namespace ferry
