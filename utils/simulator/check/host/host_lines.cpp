#include "utils/simulator/check/host/host_lines.h"

#include "support/format.h"
#include "support/loaded_file.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Path.h>

#include <array>
#include <map>
#include <mutex>
#include <unwind.h>

using namespace llvm;

namespace ferry::checker {
namespace {

struct DebugFile {
  object::OwningBinary<object::ObjectFile> File;
  /// Null if the file is not the program's own, or cannot be read.
  std::unique_ptr<DWARFContext> Lines;
};

bool isRuntime(StringRef Path) {
  constexpr std::array Names{"libomp",     "libc.so",        "libstdc++",
                             "libcuda.so", "libhsa-runtime", "libferry-simulator",
                             "checker.so", "libcudart.so",   "libcublas.so"};
  return any_of(Names, [&](StringRef Name) { return sys::path::filename(Path).starts_with(Name); });
}

DebugFile open(StringRef Path) {
  if (isRuntime(Path))
    return {};
  auto File = object::ObjectFile::createObjectFile(Path.empty() ? "/proc/thread-self/exe" : Path);
  if (!File) {
    consumeError(File.takeError());
    return {};
  }
  auto Lines =
      DWARFContext::create(*File->getBinary(), DWARFContext::ProcessDebugRelocations::Process,
                           nullptr, "", consumeError, consumeError);
  return {std::move(*File), std::move(Lines)};
}

std::string placeOf(uintptr_t Code) {
  // Not dladdr: the loader's lock may be held by a thread that waits for this one.
  const LoadedFile Module = LoadedFile::holding(reinterpret_cast<void *>(Code));
  if (Module.Headers.empty())
    return "";
  static std::mutex Mutex;
  static auto &Files = *new std::map<std::string, DebugFile>;
  std::scoped_lock Lock(Mutex);
  auto [Entry, IsNew] = Files.try_emplace(Module.Path);
  if (IsNew)
    Entry->second = open(Module.Path);
  if (!Entry->second.Lines)
    return "";
  const DIInliningInfo Frames = Entry->second.Lines->getInliningInfoForAddress(
      {Code - Module.Bias, object::SectionedAddress::UndefSection},
      {DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, DINameKind::None});
  for (uint32_t Depth = 0; Depth < Frames.getNumberOfFrames(); ++Depth)
    if (const DILineInfo &Frame = Frames.getFrame(Depth);
        Frame.Line && !StringRef(Frame.FileName).contains("/include/c++/"))
      return format("{}:{}", Frame.FileName, Frame.Line);
  return "";
}

} // namespace

std::string programsPlace() {
  std::string Place;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Result) {
        int IsExact = 0;
        const uintptr_t Next = _Unwind_GetIPInfo(Frame, &IsExact);
        std::string &Found = *static_cast<std::string *>(Result);
        // A return address may already be in the next line.
        Found = placeOf(IsExact ? Next : Next - 1);
        return Found.empty() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &Place);
  return Place;
}

} // namespace ferry::checker
