#include "runtime/tooling/caller.h"

#include "support/child_process.h"
#include "support/format.h"
#include "support/parse.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

// The linker's marks for the start of this binary and the end of its code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _etext[];

namespace ferry {

const void *programsCaller() {
  const void *Found = nullptr;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Result) {
        const auto *Address = reinterpret_cast<const char *>(_Unwind_GetIP(Frame));
        if (Address >= __ehdr_start && Address < _etext)
          return _URC_NO_REASON;
        *static_cast<const void **>(Result) = Address;
        return _URC_END_OF_STACK;
      },
      static_cast<void *>(&Found));
  return Found;
}

std::string describeCall(const void *ReturnAddress) {
  Dl_info Symbol;
  link_map *Module = nullptr;
  if (!dladdr1(ReturnAddress, &Symbol, reinterpret_cast<void **>(&Module), RTLD_DL_LINKMAP))
    return "a library that has been closed";
  const std::string File =
      *Module->l_name ? Module->l_name : format("/proc/{}/task/{}/exe", getpid(), gettid());
  // A return address may already be in the next line.
  const std::string Offset =
      format("{:#x}", reinterpret_cast<uintptr_t>(ReturnAddress) - Module->l_addr - 1);
  for (const char *Tool : {FERRY_LLVM_BIN "/llvm-addr2line", "/usr/bin/addr2line"})
    if (Expected<Blob> Said = runFilter({Tool, "-e", File, Offset}, {}))
      if (const std::string_view Line = trim(textOf(*Said));
          !Line.empty() && !Line.starts_with('?') && !Line.ends_with(":0") && !Line.ends_with('?'))
        return std::string(Line.substr(0, Line.find(" (discriminator")));
  return format("{}+{} (build with -g for a line)", Symbol.dli_fname, Offset);
}

} // namespace ferry
