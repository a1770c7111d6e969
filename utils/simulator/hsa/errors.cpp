#include "utils/simulator/hsa/errors.h"

namespace ferry::sim::hsa {
namespace {

constexpr struct {
  Status Code;
  const char *Name;
} Statuses[] = {
#define FERRY_HSA_STATUS(Name) {Name, #Name},
#include "status_names.inc"
#undef FERRY_HSA_STATUS
};

} // namespace

void refuse(Status Code, std::string Reason) { throw Refusal{Code, std::move(Reason)}; }

void refuseUnsupported(std::string Reason) {
  throw Refusal{HSA_STATUS_ERROR, std::move(Reason), true};
}

const char *statusName(Status Code) {
  for (const auto &Known : Statuses)
    if (Known.Code == Code)
      return Known.Name;
  return nullptr;
}

std::optional<Status> parseError(std::string_view Text) {
  std::string Prefixed = "HSA_STATUS_ERROR_" + std::string(Text);
  for (const auto &[Code, Name] : Statuses)
    if (Name == Prefixed || (Name == Text && Text.starts_with("HSA_STATUS_ERROR")))
      return Code;
  return std::nullopt;
}

} // namespace ferry::sim::hsa
