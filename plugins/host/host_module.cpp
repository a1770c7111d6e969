#include "plugins/host/host_module.h"

#include "support/elf_file.h"
#include "support/errors.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unordered_map>

namespace ferry::plugin::host {
namespace {

Error systemError(const char *Call) { return failure("{}: {}", Call, std::strerror(errno)); }

/// A file that exists only in memory, so that loading needs no writable or executable folder.
class MemoryFile {
public:
  MemoryFile() : Descriptor(memfd_create("ferry-host-image", MFD_CLOEXEC)) {}
  MemoryFile(MemoryFile &&Other) noexcept : Descriptor(std::exchange(Other.Descriptor, -1)) {}
  ~MemoryFile() {
    if (Descriptor >= 0)
      close(Descriptor);
  }

  Error write(std::span<const std::byte> Bytes) const {
    if (Descriptor < 0)
      return systemError("memfd_create");
    while (!Bytes.empty()) {
      ssize_t Written = ::write(Descriptor, Bytes.data(), Bytes.size());
      if (Written < 0 && errno != EINTR)
        return systemError("write");
      Bytes = Bytes.subspan(std::max<ssize_t>(Written, 0));
    }
    return {};
  }

  /// A name that no loaded object has: the loader matches by name, and descriptors are reused.
  Expected<std::string> unusedPath() const {
    // A debugger opens this name too, and "self" would then be the debugger. The folder is this
    // thread's, since the first thread's is empty once that has ended.
    std::array<char, 64> Thread{};
    if (readlink("/proc/thread-self", Thread.data(), Thread.size() - 1) < 0)
      return systemError("the host device needs /proc: readlink");
    std::string Folder = format("/proc/{}/fd/", Thread.data());
    for (;; Folder += "./") {
      std::string Path = format("{}{}", Folder, Descriptor);
      void *Namesake = dlopen(Path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
      if (!Namesake)
        return Path;
      dlclose(Namesake);
    }
  }

private:
  int Descriptor;
};

/// An image may have a function of this name, through which each of its kernels is to be called.
/// That runs nothing if the calling thread is unfit.
constexpr const char *FrameName = "__ferry_run_region";
using Frame = void (*)(void (*Body)(void *), void *Data, bool ThreadIsEnding);

/// C++ destroys a thread's objects before the destructors of its keys run, which may still offload.
constinit thread_local bool ThreadIsEnding = false;
struct EndWatch {
  ~EndWatch() { ThreadIsEnding = true; }
};

struct HostKernel final : Kernel {
  HostKernel(void *Entry, Frame Around) : Entry(Entry), Around(Around) {}
  void *Entry;
  Frame Around;
};

class HostModule final : public Module {
public:
  HostModule(MemoryFile File, void *Library, const ElfFile &Elf)
      : File(std::move(File)), Library(Library) {
    // No dlsym later: a worker must not need the loader's lock, whose holder may be waiting for it.
    link_map *Loaded = nullptr;
    dlinfo(Library, RTLD_DI_LINKMAP, static_cast<void *>(&Loaded));
    Elf.forEachSymbol([&](std::string_view Name, const Elf64_Sym &Symbol) {
      if (ELF64_ST_BIND(Symbol.st_info) != STB_LOCAL)
        Exports.emplace(Name, Global{reinterpret_cast<void *>(Loaded->l_addr + Symbol.st_value),
                                     Symbol.st_size});
    });
  }
  ~HostModule() override { dlclose(Library); }

  Expected<std::optional<Global>> findGlobal(const std::string &Name) override {
    return find(Name);
  }

  Expected<std::unique_ptr<Kernel>> findKernel(const std::string &Name) override {
    if (std::optional<Global> Symbol = find(Name))
      return std::make_unique<HostKernel>(
          Symbol->Address, reinterpret_cast<Frame>(find(FrameName).value_or(Global{}).Address));
    return failure("the image has no kernel named {}", Name);
  }

private:
  std::optional<Global> find(const std::string &Name) const {
    const auto Found = Exports.find(Name);
    return Found == Exports.end() ? std::nullopt : std::optional(Found->second);
  }

  MemoryFile File;
  void *Library;
  std::unordered_map<std::string_view, Global> Exports;
};

constexpr size_t MostParameters = 4102;

/// A function ignores arguments that it does not declare, so a few counts serve every signature.
template <size_t... Each>
[[clang::no_sanitize("function")]] void callPadded(void *Entry, std::span<void *const> Parameters,
                                                   std::index_sequence<Each...>) {
  std::array<void *, sizeof...(Each)> Padded{};
  for (size_t Index = 0; Index < Padded.size() && Index < Parameters.size(); ++Index)
    Padded[Index] = Parameters[Index];
  reinterpret_cast<void (*)(decltype(static_cast<void *>(Padded[Each]))...)>(Entry)(
      Padded[Each]...);
}

/// Not inlined, so that only a kernel with so many parameters needs so much stack.
template <size_t Count>
[[gnu::noinline]] void callWith(void *Entry, std::span<void *const> Parameters) {
  callPadded(Entry, Parameters, std::make_index_sequence<Count>());
}

struct Call {
  void *Entry;
  std::span<void *const> Parameters;
  bool HasRun = false;
};

void makeCall(void *Pending) {
  auto &[Entry, Parameters, HasRun] = *static_cast<Call *>(Pending);
  HasRun = true;
  const size_t Count = Parameters.size();
  const auto Make = Count <= 6     ? callWith<6>
                    : Count <= 22  ? callWith<22>
                    : Count <= 262 ? callWith<262>
                                   : callWith<MostParameters>;
  Make(Entry, Parameters);
}

} // namespace

Expected<std::unique_ptr<Module>> loadModule(const Image &Code) {
  const std::optional<ElfFile> Elf = ElfFile::open(Code.Bytes);
  if (!Elf)
    return failure("it is not an ELF file");
  MemoryFile File;
  FERRY_TRY(File.write(Code.Bytes));
  Expected<std::string> Path = File.unusedPath();
  if (!Path)
    return Path.takeError();
  void *Library = dlopen(Path->c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return failure("dlopen: {}", dlerror());
  return std::make_unique<HostModule>(std::move(File), Library, *Elf);
}

Expected<bool> callKernel(Kernel &Code, std::span<void *const> Parameters, bool ThreadMayBeEnding) {
  if (Parameters.size() > MostParameters)
    return failure("the kernel has {} parameters, and the host device takes at most {}; gather "
                   "them in a struct",
                   Parameters.size(), MostParameters);
  auto &Target = static_cast<HostKernel &>(Code);
  Call Pending{Target.Entry, Parameters};
  // Setting the watch up takes the loader's lock.
  if (ThreadMayBeEnding) {
    thread_local const EndWatch Watch;
  }
  if (Target.Around)
    Target.Around(makeCall, &Pending, ThreadIsEnding);
  else
    makeCall(&Pending);
  return Pending.HasRun;
}

} // namespace ferry::plugin::host
