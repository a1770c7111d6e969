#include "utils/simulator/cuda/nvptx_dialect.h"

#include "utils/simulator/check/device/services.h"
#include "utils/simulator/cuda/device.h"
#include "utils/simulator/engine/device_library.h"
#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/services.h"

#include <fmt/format.h>

#include <atomic>
#include <cctype>

namespace ferry::sim::cuda {
namespace {

const Launch &currentLaunch() { return Running->Team->Run.launch(); }

uint32_t laneBit() { return 1U << Running->Index % WarpSize; }

std::optional<Builtin> findDimension(std::string_view Name, uint32_t Axis) {
  if (Name == "tid")
    return builtin(
        [](const Site &At) {
          return positionIn(currentLaunch().BlockSize, Running->Index)[At.Variant];
        },
        Axis);
  if (Name == "ntid")
    return builtin([](const Site &At) { return currentLaunch().BlockSize[At.Variant]; }, Axis);
  if (Name == "ctaid")
    return builtin([](const Site &At) { return Running->Team->Position[At.Variant]; }, Axis);
  if (Name == "nctaid")
    return builtin([](const Site &At) { return currentLaunch().Grid[At.Variant]; }, Axis);
  return std::nullopt;
}

std::optional<Builtin> findSpecialRegister(std::string_view Name) {
  if (Name.ends_with(".x") || Name.ends_with(".y") || Name.ends_with(".z"))
    return findDimension(Name.substr(0, Name.size() - 2), Name.back() - 'x');
  if (Name == "laneid")
    return builtin([](const Site &) { return Running->Index % WarpSize; });
  if (Name == "warpid")
    return builtin([](const Site &) { return Running->Index / WarpSize; });
  if (Name == "warpsize")
    return builtin([](const Site &) { return WarpSize; });
  if (Name == "gridid")
    return builtin([](const Site &) { return currentLaunch().Id; });
  if (Name == "dynamic_smem_size")
    return builtin([](const Site &) { return currentLaunch().DynamicSharedBytes; });
  if (Name == "clock" || Name == "clock64" || Name == "globaltimer" || Name == "globaltimer.lo")
    return builtin([](const Site &) { return readTimer(); });
  if (Name == "lanemask.eq")
    return builtin([](const Site &) { return laneBit(); });
  if (Name == "lanemask.lt")
    return builtin([](const Site &) { return laneBit() - 1; });
  if (Name == "lanemask.le")
    return builtin([](const Site &) { return 2 * laneBit() - 1; });
  if (Name == "lanemask.gt")
    return builtin([](const Site &) { return ~(2 * laneBit() - 1); });
  if (Name == "lanemask.ge")
    return builtin([](const Site &) { return ~(laneBit() - 1); });
  return std::nullopt;
}

Builtin testAddressSpace(TagKind Kind) {
  return builtin(
      [](const Site &At, uint64_t Address) {
        return tagKindOf(Address) == static_cast<TagKind>(At.Variant);
      },
      static_cast<uint32_t>(Kind));
}

Builtin memoryBarrier(check::Scope Reach) {
  return builtin(
      [](const Site &At) {
        // GPU threads run one at a time, so only the host, through pinned memory, sees reordering.
        std::atomic_thread_fence(std::memory_order_seq_cst);
        check::fence(At);
      },
      static_cast<uint32_t>(Reach) | check::Acquires | check::Releases);
}

void startCopy(const Site &At, uint64_t To, uint64_t From, uint32_t SourceBytes) {
  AsyncCopies &Own = Running->Copies;
  Own.start(At, Own.openGroup(), To, From, At.Variant, SourceBytes);
}

std::optional<Builtin> findAsyncCopy(std::string_view Name) {
  if (Name == "commit.group")
    return builtin([](const Site &) { Running->Copies.mark(); });
  if (Name == "wait.group")
    return builtin([](const Site &, uint32_t Newest) { Running->Copies.wait(Newest); });
  if (Name == "wait.all")
    return builtin([](const Site &) {
      Running->Copies.mark();
      Running->Copies.wait(0);
    });
  if (!consume(Name, "ca.shared.global.") && !consume(Name, "cg.shared.global."))
    return std::nullopt;
  const uint32_t Bytes = Name.starts_with("16") ? 16 : Name.front() - '0';
  if (Name.ends_with(".s"))
    return builtin([](const Site &At, uint64_t To, uint64_t From,
                      uint32_t SourceBytes) { startCopy(At, To, From, SourceBytes); },
                   Bytes);
  return builtin(
      [](const Site &At, uint64_t To, uint64_t From) { startCopy(At, To, From, At.Variant); },
      Bytes);
}

std::optional<Builtin> findIntrinsic(std::string_view Name) {
  if (consume(Name, "cp.async."))
    return findAsyncCopy(Name);
  if (consume(Name, "read.ptx.sreg."))
    return findSpecialRegister(Name);
  if (Name == "membar.cta")
    return memoryBarrier(check::Scope::Team);
  if (Name == "membar.gl" || Name == "membar.sys")
    return memoryBarrier(check::Scope::Device);
  if (Name == "nanosleep")
    return builtin([](const Site &At) { sleepThread(At); });
  if (Name == "exit")
    return builtin([](const Site &) { exitThread(); });
  if (Name == "isspacep.local")
    return testAddressSpace(TagKind::Local);
  if (Name == "isspacep.shared")
    return testAddressSpace(TagKind::Shared);
  if (Name == "isspacep.global")
    return testAddressSpace(TagKind::None);
  if (std::optional<Builtin> Found = findSynchronization(Name))
    return Found;
  return findArithmetic(Name);
}

[[noreturn]] void failAssertion(const Site &At, uint64_t Condition, uint64_t File, uint32_t Line,
                                uint64_t Function) {
  raiseFault(FaultKind::Assertion, At,
             fmt::format("{}:{}: {}: Assertion `{}` failed", readString(At, File), Line,
                         readString(At, Function), readString(At, Condition)));
}

/// \p Text without white space and without a final semicolon.
std::string squeeze(std::string_view Text) {
  std::string Squeezed;
  for (char C : Text)
    if (!std::isspace(static_cast<unsigned char>(C)))
      Squeezed += C;
  if (Squeezed.ends_with(';'))
    Squeezed.pop_back();
  return Squeezed;
}

/// Takes statements of the form `op.modifiers.f32 $0,$1,...`, with the operands in order.
std::optional<Builtin> findFloatingPointStatement(std::string_view Statement) {
  size_t Operands = Statement.find('$');
  if (Operands == Statement.npos ||
      !std::string_view("$0,$1,$2,$3").starts_with(Statement.substr(Operands)))
    return std::nullopt;
  std::string_view Opcode = Statement.substr(0, Operands);
  if (!Opcode.ends_with(".f32") && !Opcode.ends_with(".f64"))
    return std::nullopt;
  return findArithmetic(Opcode);
}

} // namespace

std::optional<Builtin> NvptxDialect::findFunction(std::string_view Name) const {
  if (Name == "llvm.nvvm.reflect" || Name == "__nvvm_reflect")
    return builtin(
        [](const Site &At, uint64_t Question) {
          return readString(At, Question) == "__CUDA_ARCH" ? At.Variant : 0;
        },
        Image.Architecture.Sm * 10);
  if (consume(Name, "llvm.nvvm."))
    return findIntrinsic(Name);
  if (Name == "llvm.readsteadycounter" || Name == "llvm.readcyclecounter")
    return findSpecialRegister("globaltimer");
  if (Name == "llvm.trap" || Name == "llvm.ubsantrap" || Name == "llvm.debugtrap")
    return builtin([](const Site &At) { raiseFault(FaultKind::Trap, At, "trap"); });
  if (Name == "vprintf")
    return builtin([](const Site &At, uint64_t Format, uint64_t Arguments) {
      return printFormatted(At, Format, Arguments);
    });
  if (Name == "malloc")
    return builtin([](const Site &, uint64_t Bytes) { return heapAllocate(Bytes); });
  if (Name == "free")
    return builtin([](const Site &At, uint64_t Address) { heapFree(At, Address); });
  if (Name == "__assertfail")
    return builtin([](const Site &At, uint64_t Condition, uint64_t File, uint32_t Line,
                      uint64_t Function) { failAssertion(At, Condition, File, Line, Function); });
  return std::nullopt;
}

std::optional<Builtin> NvptxDialect::findAssembly(std::string_view Text) const {
  std::string Squeezed = squeeze(Text);
  std::string_view Statement = Squeezed;
  if (Statement.empty())
    return builtin(
        [](const Site &, uint64_t Passed) { return Passed; }); // Only a compiler barrier.
  if (Statement.find(';') != Statement.npos)
    return findLibdeviceSequence(Statement);
  if (Statement == "bfind.shiftamt.u32$0,$1")
    return builtin([](const Site &, uint32_t Bits) { return Bits ? std::countl_zero(Bits) : -1; });
  if (Statement.starts_with("nanosleep.u32"))
    return findIntrinsic("nanosleep");
  if (Statement == "exit" || Statement.starts_with("membar."))
    return findIntrinsic(Statement);
  if (Statement == "trap")
    return findFunction("llvm.trap");
  if (Statement == "activemask.b32$0")
    return findIntrinsic("activemask");
  if (consume(Statement, "mov.u32$0,%") || consume(Statement, "mov.u64$0,%"))
    return findSpecialRegister(Statement);
  return findFloatingPointStatement(Statement);
}

uint32_t NvptxDialect::frameBytes(std::string_view Function, uint32_t, bool) const {
  // A function that is missing was inlined, and its callers' frames include it.
  auto Found = Image.Functions.find(Cubin::symbolName(Function));
  return Found == Image.Functions.end() ? 0 : Found->second.FrameBytes;
}

} // namespace ferry::sim::cuda
