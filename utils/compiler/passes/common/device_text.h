// Compiler caches know a file by the output of -E, which is only the host's view of it. These lines
// add the devices' view.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

namespace ferry {

struct DeviceText {
  /// \p Text is the output of -E for all devices.
  explicit DeviceText(llvm::StringRef Text) {
    const llvm::Regex Directive("^ *#pragma omp .*target|omp::");
    llvm::StringSet<> Named;
    std::string Code;
    for (const llvm::StringRef Line : llvm::split(Text, '\n')) {
      if (!Line.starts_with("# ") || Line.count('"') < 2) {
        Code.append(Line).push_back('\n');
        HasDirectives |= Line.contains("omp") && Directive.match(Line);
      } else if (const llvm::StringRef File = Line.slice(Line.find('"'), Line.rfind('"') + 1);
                 Named.insert(File).second) {
        Markers += ("# 1 " + File + "\n").str();
      }
    }
    Digest = llvm::utohexstr(llvm::xxh3_64bits(Code));
    Markers += "# 1 \"<GPU code " + Digest + ">\"\n";
  }

  /// For -E -P, which has no markers. Text that has no device code stays as it is.
  std::string pragma() const {
    return HasDirectives ? "#pragma ferry_device_code \"" + Digest + "\"\n" : "";
  }

  /// A line marker for each file that the devices read, and one with the digest of their text.
  std::string Markers;

private:
  std::string Digest;
  bool HasDirectives = false;
};

} // namespace ferry
