// Loading code objects, and finding their kernels and variables.
#include "utils/simulator/engine/host_memory.h"
#include "utils/simulator/hsa/amdgcn_dialect.h"
#include "utils/simulator/hsa/driver.h"

using namespace ferry::sim;
using namespace ferry::sim::hsa;

namespace {

template <typename Table, typename Handle>
auto find(const Call &C, const Table &In, Handle H, const char *Noun, Status Code) {
  auto Found = In.find(H);
  if (Found)
    return Found;
  if (In.wasIssued(H))
    C.breach("H39", fmt::format("the {} no longer exists", Noun));
  refuse(Code, fmt::format("the handle is not a live {}", Noun));
}

std::shared_ptr<Executable> executable(const Call &C, hsa_executable_t Handle) {
  return find(C, C.D.Executables, Handle, "executable", HSA_STATUS_ERROR_INVALID_EXECUTABLE);
}

std::shared_ptr<Reader> reader(const Call &C, hsa_code_object_reader_t Handle) {
  return find(C, C.D.Readers, Handle, "reader", HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER);
}

/// Nothing if the bytes cannot be read.
std::optional<size_t> hashOf(std::span<const std::byte> Bytes) {
  if (hostAccessTo(reinterpret_cast<uint64_t>(Bytes.data()), Bytes.size()) == HostAccess::None)
    return std::nullopt;
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char *>(Bytes.data()), Bytes.size()});
}

bool checkBytes(const Call &C, const Reader &R) {
  bool Unchanged = hashOf(R.Bytes) == R.Hash;
  if (!Unchanged)
    C.breach("H39", "the bytes of a code object have changed or gone before its reader");
  return Unchanged;
}

/// One code object on its way into an executable.
struct Load {
  Agent &Gpu;
  CodeObject Image = {};
  std::shared_ptr<Program> Code = {};
  std::vector<std::shared_ptr<Buffer>> Storage = {};
  std::vector<Symbol> Symbols = {};

  Allocation &addStorage(Driver &D, const std::string &Name, uint64_t Size, uint64_t Alignment) {
    Storage.push_back(
        D.allocate(MemoryKind::Variable, std::max<uint64_t>(Size, 1), Gpu, Alignment));
    Allocation &A = *Storage.back()->Memory;
    A.Name = Name;
    std::memset(A.Data.get(), 0, A.Size);
    return A;
  }
};

void parse(Load &L, std::span<const std::byte> Bytes, const Profile &Traits) {
  L.Image = CodeObject::parse(Bytes, L.Gpu, Traits);
  if (L.Image.Bitcode.empty())
    refuseUnsupported("the code object has no embedded IR for the simulator to run; build it with "
                      "ferry-cc");
  std::string Error;
  L.Code = Program::parse(std::exchange(L.Image.Bitcode, {}), Error);
  if (!L.Code)
    refuseUnsupported("the simulator cannot use the code object's embedded IR: " + Error);
}

void compile(Call &C, Load &L) {
  for (Program::Variable &V : L.Code->variables()) {
    Allocation &A = L.addStorage(C.D, V.Name, V.Size, V.Alignment);
    A.ReadOnly = V.ReadOnly;
    V.Address = A.Base;
    if (auto Exported = L.Image.VariableSizes.find(V.Name); Exported != L.Image.VariableSizes.end())
      L.Symbols.push_back({nullptr, L.Gpu, V.Name, A.Base, Exported->second});
  }
  C.Lock.without([&] {
    if (std::string Error;
        !L.Code->compile(std::make_unique<AmdgcnDialect>(L.Gpu.Chip->Name), Error))
      refuseUnsupported(Error);
  });
  for (size_t I = 0; I < L.Storage.size(); ++I)
    if (const Program::Variable &V = L.Code->variables()[I]; V.InitialValue)
      std::memcpy(L.Storage[I]->Contents.get(), V.InitialValue, V.Size);

  for (const auto &[Name, K] : L.Image.Kernels) {
    if (!L.Code->findKernel(K.Name))
      refuseUnsupported(fmt::format("the code object's embedded IR lacks the kernel '{}', so the "
                                    "simulator cannot run it; build every file with ferry-cc",
                                    K.Name));
    Allocation &A = L.addStorage(C.D, Name, K.Descriptor.size(), K.Descriptor.size());
    A.ReadOnly = true;
    std::ranges::copy(K.Descriptor, A.Data.get());
    L.Symbols.push_back(
        {nullptr, L.Gpu, Name, A.Base, A.Size, std::make_shared<CodeObject::Kernel>(K), L.Code});
  }
}

void describeKernel(const Symbol &S, const CodeObject::Kernel &K, uint32_t Which, void *Value) {
  switch (Which) {
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    return answerWith<uint64_t>(Value, S.Home->Frozen ? S.Address : 0);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
    return answerWith<uint32_t>(Value, K.KernargBytes);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
    return answerWith<uint32_t>(Value, K.KernargAlignment);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
    return answerWith<uint32_t>(Value, K.GroupBytes);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
    return answerWith<uint32_t>(Value, K.PrivateBytes);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
    return answerWith<bool>(Value, K.UsesDynamicStack);
  default:
    refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a kernel has no such attribute");
  }
}

hsa_status_t refuseDeprecated(const char *Name) {
  return enter(Name, [](Call &) {
    refuseUnsupported("the simulator lacks this deprecated function; use a code object reader and "
                      "hsa_executable_create_alt");
  });
}

} // namespace

hsa_status_t hsa_code_object_reader_create_from_memory(const void *Start, size_t Size,
                                                       hsa_code_object_reader_t *Result) {
  return enter(__func__, [&](Call &C) {
    require(Start && Size && Result, "the size is 0, or a pointer is null");
    std::span Bytes(static_cast<const std::byte *>(Start), Size);
    std::optional<size_t> Hash = hashOf(Bytes);
    if (!Hash)
      refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the bytes cannot be read");
    *Result = C.D.Readers.add(std::make_shared<Reader>(Reader{Bytes, *Hash}));
  });
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t Handle) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Reader> R = reader(C, Handle);
    if (R->Users)
      C.breach("H39", "the reader is destroyed before an executable that was loaded from it");
    checkBytes(C, *R);
    C.D.Readers.remove(Handle);
  });
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t Kind, hsa_default_float_rounding_mode_t Mode,
                                       const char *, hsa_executable_t *Result) {
  return enter(__func__, [&](Call &C) {
    require(Kind <= HSA_PROFILE_FULL && Mode <= HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR && Result,
            "there is no such profile or rounding mode, or the result is null");
    *Result = C.D.Executables.add(std::make_shared<Executable>());
  });
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t Handle, hsa_agent_t AgentHandle,
                                                   hsa_code_object_reader_t ReaderHandle,
                                                   const char *, hsa_loaded_code_object_t *Result) {
  return enter(__func__, [&](Call &C) {
    auto Unfrozen = [&] {
      std::shared_ptr<Executable> E = executable(C, Handle);
      require(!E->Frozen, "the executable is frozen", HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
      return E;
    };
    std::shared_ptr<Executable> E = Unfrozen();
    std::shared_ptr<Reader> R = reader(C, ReaderHandle);
    Load L{C.agent(AgentHandle)};
    require(L.Gpu.isGpu(), "the agent runs no kernels", HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
    require(checkBytes(C, *R), "the bytes have changed", HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
    ++C.D.Slow.CodeObjectLoads;
    C.Lock.without([&] { parse(L, R->Bytes, C.D.Traits); });
    try {
      compile(C, L);
      Unfrozen();
    } catch (...) {
      for (const std::shared_ptr<Buffer> &B : L.Storage)
        C.D.release(B);
      throw;
    }
    for (Symbol &Loaded : L.Symbols) {
      Loaded.Home = E;
      auto S = std::make_shared<Symbol>(std::move(Loaded));
      if (S->Kernel)
        C.D.KernelsByAddress[S->Address] = S;
      E->Symbols.push_back(C.D.Symbols.add(S));
    }
    E->Storage.insert(E->Storage.end(), L.Storage.begin(), L.Storage.end());
    E->Readers.push_back(R);
    ++R->Users;
    if (Result)
      *Result = {Handle.handle + 1};
  });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t Handle, const char *) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Executable> E = executable(C, Handle);
    require(!E->Frozen, "the executable is frozen", HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
    E->Frozen = true;
  });
}

hsa_status_t hsa_executable_validate(hsa_executable_t Handle, uint32_t *Result) {
  return enter(__func__, [&](Call &C) {
    executable(C, Handle); // Loading has made every check.
    output(Result) = 0;
  });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t Handle) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Executable> E = executable(C, Handle);
    if (E->UnfinishedDispatches || !E->Dispatches.observed())
      C.breach("H39", "nothing has waited for the executable's kernels");
    for (const std::shared_ptr<Buffer> &B : std::exchange(E->Storage, {})) {
      if (C.D.isInUse(*B))
        C.breach("H39",
                 fmt::format("nothing has waited for work that uses {}", B->Memory->describe()));
      C.D.release(B);
    }
    for (hsa_executable_symbol_t Own : E->Symbols) {
      if (std::shared_ptr<Symbol> S = C.D.Symbols.find(Own); S->Kernel)
        C.D.KernelsByAddress[S->Address] = nullptr;
      C.D.Symbols.remove(Own);
    }
    for (const std::shared_ptr<Reader> &R : E->Readers)
      --R->Users;
    C.D.Executables.remove(Handle);
  });
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t Handle, const char *Name,
                                               const hsa_agent_t *AgentHandle,
                                               hsa_executable_symbol_t *Result) {
  return enter(__func__, [&](Call &C) {
    require(Name && Result, "the name or the result is null");
    std::shared_ptr<Executable> E = executable(C, Handle);
    ++C.D.Slow.SymbolLookups;
    auto Found = std::ranges::find_if(E->Symbols, [&](hsa_executable_symbol_t Own) {
      std::shared_ptr<Symbol> S = C.D.Symbols.find(Own);
      return S->Name == Name && AgentHandle && S->Gpu.Handle.handle == AgentHandle->handle;
    });
    if (Found == E->Symbols.end())
      refuse(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
             fmt::format("the executable has no '{}' for that agent", Name));
    *Result = *Found;
  });
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t Handle,
                                            hsa_status_t (*Visit)(hsa_executable_t,
                                                                  hsa_executable_symbol_t, void *),
                                            void *Data) {
  return iterate(
      __func__, Visit, [&](Call &C) { return executable(C, Handle)->Symbols; },
      [&](hsa_executable_symbol_t S) { return Visit(Handle, S, Data); });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t Handle,
                                            hsa_executable_symbol_info_t Which, void *Value) {
  return enter(__func__, [&](Call &C) {
    const Symbol &S =
        *find(C, C.D.Symbols, Handle, "symbol", HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL);
    if (Which == HSA_EXECUTABLE_SYMBOL_INFO_TYPE)
      answerWith<hsa_symbol_kind_t>(Value,
                                    S.Kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    else if (Which == HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH)
      answerWith<uint32_t>(Value, S.Name.size());
    else if (Which == HSA_EXECUTABLE_SYMBOL_INFO_NAME) // Without a NUL.
      S.Name.copy(&output(static_cast<char *>(Value)), S.Name.size());
    else if (Which == HSA_EXECUTABLE_SYMBOL_INFO_AGENT)
      answerWith<hsa_agent_t>(Value, S.Gpu.Handle);
    else if (S.Kernel)
      describeKernel(S, *S.Kernel, Which, Value);
    else if (Which == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)
      answerWith<uint64_t>(Value, S.Home->Frozen ? S.Address : 0);
    else if (Which == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE)
      answerWith<uint32_t>(Value, S.Size);
    else
      refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a variable has no such attribute");
  });
}

// LLVM's runtime does not call these, but gives up on a library that lacks them.

hsa_status_t hsa_code_object_deserialize(void *, size_t, const char *, hsa_code_object_t *) {
  return refuseDeprecated(__func__);
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t) { return refuseDeprecated(__func__); }

hsa_status_t hsa_executable_create(hsa_profile_t, hsa_executable_state_t, const char *,
                                   hsa_executable_t *) {
  return refuseDeprecated(__func__);
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t, hsa_agent_t, hsa_code_object_t,
                                             const char *) {
  return refuseDeprecated(__func__);
}
