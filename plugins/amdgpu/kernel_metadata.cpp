#include "plugins/amdgpu/kernel_metadata.h"

#include "support/errors.h"

#include <nlohmann/json.hpp>

namespace ferry::plugin::amdgpu {
namespace {

using Json = nlohmann::json;

constexpr uint32_t MetadataNoteType = 32;

std::vector<ByteSpan> metadataNotes(const ElfFile &CodeObject) {
  auto Padded = [](uint64_t Bytes) { return (Bytes + 3) & ~uint64_t{3}; };
  std::vector<ByteSpan> Found;
  ByteSpan Notes = CodeObject.section(".note");
  for (uint64_t Offset = 0; auto Header = readAt<Elf64_Nhdr>(Notes, Offset);) {
    uint64_t Body = Offset + sizeof(Elf64_Nhdr) + Padded(Header->n_namesz);
    if (Header->n_type == MetadataNoteType)
      Found.push_back(slice(Notes, Body, Header->n_descsz));
    Offset = Body + Padded(Header->n_descsz);
  }
  return Found;
}

/// The parser recurses, so the depth is measured first.
struct DepthLimit : nlohmann::detail::json_sax_acceptor<Json> {
  static constexpr int Deepest = 32;
  int Depth = 0;
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the parser is a template.
  bool start_object(size_t) { return ++Depth <= Deepest; }
  bool start_array(size_t) { return ++Depth <= Deepest; }
  bool end_object() { return Depth-- > 0; }
  bool end_array() { return Depth-- > 0; }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

const Json &argumentsOf(const Json &Kernel) {
  static const Json None;
  return Kernel.contains(".args") ? Kernel[".args"] : None;
}

/// Throws where a field is missing or has another type.
KernelMetadata readKernel(const Json &Kernel) {
  KernelMetadata Read;
  for (const Json &Argument : argumentsOf(Kernel)) {
    if (Argument.at(".value_kind").get_ref<const std::string &>().starts_with("hidden_"))
      continue;
    Read.HasPlainParameters &= Argument.at(".size") == sizeof(void *) &&
                               Argument.at(".offset") == Read.ParameterCount * sizeof(void *);
    ++Read.ParameterCount;
    Read.ParameterBytes =
        Argument.at(".offset").get<uint32_t>() + Argument.at(".size").get<uint32_t>();
  }
  Read.ArgumentBytes =
      std::max(Kernel.at(".kernarg_segment_size").get<uint32_t>(), Read.ParameterBytes);
  Read.SharedBytes = Kernel.at(".group_segment_fixed_size");
  Read.PrivateBytes = Kernel.at(".private_segment_fixed_size");
  Read.MaxThreads = Kernel.at(".max_flat_workgroup_size");
  Read.Registers = Kernel.value(".vgpr_count", 0U);
  Read.WaveSize = Kernel.at(".wavefront_size");
  Read.HasUnboundedStack = Kernel.value(".uses_dynamic_stack", false);
  return Read;
}

/// A service of HIP's or OpenCL's runtime that the kernel uses, or null. Throws as readKernel does.
const char *foreignService(const Json &Kernel, const ElfFile &CodeObject) {
  const Json &Arguments = argumentsOf(Kernel);
  const auto Asks = [&](std::string_view Kind) {
    return std::ranges::any_of(Arguments, [&](const Json &A) {
      return A.at(".value_kind").get_ref<const std::string &>() == Kind;
    });
  };
  // Where the compiler cannot tell, a kernel asks for everything. Its functions then show the
  // truth.
  const bool IsExact = !Asks("hidden_completion_action");
  const auto Uses = [&](const char *Kind, std::string_view Functions) {
    return Asks(Kind) && (IsExact || !CodeObject.symbolsFrom(Functions).empty());
  };
  if (Asks("hidden_printf_buffer"))
    return "a printf buffer";
  if (Uses("hidden_heap_v1", "__ockl_dm_"))
    return "HIP's heap";
  if (Uses("hidden_hostcall_buffer", "__ockl_hostcall_"))
    return "hostcall (HIP's printf)";
  return nullptr;
}

} // namespace

unsigned codeObjectVersion(const ElfFile &CodeObject) {
  return CodeObject.header().e_ident[EI_ABIVERSION] + 2;
}

Expected<KernelTable> readKernelMetadata(const ElfFile &CodeObject) {
  // The hidden arguments lie elsewhere in other versions.
  if (unsigned Version = codeObjectVersion(CodeObject); Version != 5 && Version != 6)
    return Error(ErrorKind::WrongImage,
                 format("it is a code object of version {}, and Ferry runs 5 and 6; build it with "
                        "-mcode-object-version=5",
                        Version));
  KernelTable Kernels;
  try {
    for (ByteSpan Note : metadataNotes(CodeObject)) {
      const auto *First = reinterpret_cast<const uint8_t *>(Note.data());
      if (DepthLimit Limit;
          !Json::sax_parse(First, First + Note.size(), &Limit, Json::input_format_t::msgpack))
        return failure("its metadata is damaged, or over {} levels deep; build the program again",
                       DepthLimit::Deepest);
      const Json Whole = Json::from_msgpack(First, First + Note.size());
      for (const Json &Kernel : Whole.at("amdhsa.kernels")) {
        const std::string Name = Kernel.at(".name");
        if (const char *Service = foreignService(Kernel, CodeObject))
          return failure("its kernel {} needs {}, which Ferry does not provide; use the printf and "
                         "malloc of ferry-cc",
                         Name, Service);
        Kernels.emplace(Name, readKernel(Kernel));
      }
    }
  } catch (const Json::exception &Problem) {
    return failure("its metadata is damaged ({}); build the program again", Problem.what());
  }
  return Kernels;
}

} // namespace ferry::plugin::amdgpu
