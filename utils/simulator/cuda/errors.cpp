#include "utils/simulator/cuda/errors.h"

#include "utils/simulator/engine/settings.h"

#include <cctype>
#include <map>

namespace ferry::sim::cuda {
namespace {

constexpr std::string_view Prefix = "CUDA_ERROR_";

struct ErrorText {
  const char *Name;
  std::string Description;
};

/// Programs match some of these, so the common ones read as on hardware. The rest spell out a name.
std::string describe(CUresult Code, std::string_view Name) {
  switch (Code) {
  case CUDA_ERROR_INVALID_VALUE:
    return "invalid argument";
  case CUDA_ERROR_DEINITIALIZED:
    return "driver shutting down";
  case CUDA_ERROR_ILLEGAL_ADDRESS:
    return "an illegal memory access was encountered";
  case CUDA_ERROR_ASSERT:
    return "device-side assert triggered";
  case CUDA_ERROR_LAUNCH_FAILED:
    return "unspecified launch failure";
  default:
    std::string Words(Name);
    for (char &C : Words)
      C = C == '_' ? ' ' : std::tolower(C);
    return Words;
  }
}

const std::map<int, ErrorText> &errors() {
  static const std::map<int, ErrorText> Table = [] {
    constexpr std::pair<CUresult, const char *> Names[] = {
#define FERRY_CUDA_ERROR(Name) {CUDA_ERROR_##Name, "CUDA_ERROR_" #Name},
#include "error_names.inc"
#undef FERRY_CUDA_ERROR
    };
    std::map<int, ErrorText> All{{CUDA_SUCCESS, {"CUDA_SUCCESS", "no error"}}};
    for (auto [Code, Name] : Names)
      All[Code] = {Name, describe(Code, Name + Prefix.size())};
    return All;
  }();
  return Table;
}

const ErrorText *findError(CUresult Code) {
  auto Found = errors().find(Code);
  return Found == errors().end() ? nullptr : &Found->second;
}

CUresult giveText(const char **Result, const char *Text) {
  if (Result)
    *Result = Text;
  return Result && Text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace

void refuse(CUresult Code, std::string Reason) { throw Refusal{Code, std::move(Reason)}; }

void refuseUnsupported(std::string Reason) {
  throw Refusal{CUDA_ERROR_NOT_SUPPORTED, std::move(Reason), true};
}

const char *errorName(CUresult Code) {
  const ErrorText *Text = findError(Code);
  return Text ? Text->Name : nullptr;
}

std::optional<CUresult> parseError(std::string_view Text) {
  for (const auto &[Code, Known] : errors())
    if (Code != CUDA_SUCCESS && (Text == Known.Name || Text == Known.Name + Prefix.size() ||
                                 parseNumber(Text) == static_cast<uint64_t>(Code)))
      return static_cast<CUresult>(Code);
  return std::nullopt;
}

bool isSticky(CUresult Code) {
  return Code == CUDA_ERROR_ILLEGAL_ADDRESS || Code == CUDA_ERROR_LAUNCH_TIMEOUT ||
         Code == CUDA_ERROR_ASSERT || Code == CUDA_ERROR_ECC_UNCORRECTABLE ||
         (Code >= CUDA_ERROR_HARDWARE_STACK_ERROR && Code <= CUDA_ERROR_LAUNCH_FAILED);
}

CUresult errorFor(FaultKind Kind) {
  switch (Kind) {
  case FaultKind::IllegalAddress:
  case FaultKind::StackOverflow:
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  case FaultKind::MisalignedAddress:
    return CUDA_ERROR_MISALIGNED_ADDRESS;
  case FaultKind::WrongAddressSpace:
    return CUDA_ERROR_INVALID_ADDRESS_SPACE;
  case FaultKind::IllegalCall:
    return CUDA_ERROR_INVALID_PC;
  case FaultKind::IllegalInstruction:
  case FaultKind::Unsupported:
    return CUDA_ERROR_ILLEGAL_INSTRUCTION;
  case FaultKind::Assertion:
    return CUDA_ERROR_ASSERT;
  case FaultKind::Deadlock:
    return CUDA_ERROR_LAUNCH_TIMEOUT;
  case FaultKind::Trap:
  case FaultKind::Injected:
    break;
  }
  return CUDA_ERROR_LAUNCH_FAILED;
}

} // namespace ferry::sim::cuda

using namespace ferry::sim::cuda;

// These two work in every state of the driver, since they explain the others' failures.

CUresult cuGetErrorName(CUresult Code, const char **Name) {
  return giveText(Name, errorName(Code));
}

CUresult cuGetErrorString(CUresult Code, const char **Description) {
  const ErrorText *Text = findError(Code);
  return giveText(Description, Text ? Text->Description.c_str() : nullptr);
}
