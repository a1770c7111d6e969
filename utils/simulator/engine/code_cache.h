// The machine code that earlier runs have made of one program. It is one entry of Ferry's cache.
#pragma once

#include "support/files.h"

#include <map>

namespace ferry::sim {

/// Threads: any. It is written when it goes, or when the process exits.
class CodeCache {
public:
  /// \p Key is one line of text that tells the program, and how it is run.
  explicit CodeCache(std::string Key);
  CodeCache(const CodeCache &) = delete;
  ~CodeCache();

  /// \p Digest is that of the compiler's whole input. Empty if there is no such code. The bytes
  /// last as long as the cache.
  ByteSpan find(const std::string &Digest);
  void add(const std::string &Digest, ByteSpan Object);

  static void saveAll();

private:
  void load();
  void save();

  const std::string Key;
  bool IsLoaded = false;
  std::map<std::string, Blob> Objects;
  size_t UnsavedBytes = 0;
};

} // namespace ferry::sim
