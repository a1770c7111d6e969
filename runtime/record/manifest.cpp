#include "runtime/record/manifest.h"

#include "support/errors.h"

#include <nlohmann/json.hpp>

using nlohmann::json;

namespace ferry::record {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extent, Offset, Bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Block, What, Address, Bytes, Name, Place, Offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pointer, Value, Target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostTwin, Name, Host, Bytes, IsFunction)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchManifest, Kernel, Place, Device, Arch, Number, Teams,
                                   Threads, TripCount, StackBytes, HeapBytes, DynamicSharedBytes,
                                   Convention, Arguments, Images, Twins, Blocks, Attached)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResultsManifest, Launch, Changed)

namespace {

std::string dump(const json &Value) {
  return Value.dump(-1, ' ', false, json::error_handler_t::replace);
}

template <typename Manifest> Error parse(std::string_view Text, Manifest &Into) {
  try {
    json::parse(Text).get_to(Into);
    return {};
  } catch (const json::exception &Problem) {
    return failure("its manifest cannot be read: {}", Problem.what());
  }
}

Error checkWithin(Extent Part, uint64_t ContentsBytes) {
  if (Part.Offset <= ContentsBytes && Part.Bytes <= ContentsBytes - Part.Offset)
    return {};
  return failure("its manifest names {} bytes at offset {}, and it holds only {}", Part.Bytes,
                 Part.Offset, ContentsBytes);
}

} // namespace

std::string encode(const LaunchManifest &Manifest) { return dump(Manifest); }
std::string encode(const ResultsManifest &Manifest) { return dump(Manifest); }

Error decode(std::string_view Text, uint64_t ContentsBytes, LaunchManifest &Into) {
  constexpr uint64_t AddressLimit = uint64_t{1} << 62;
  FERRY_TRY(parse(Text, Into));
  if (Into.Convention > KernelConvention::EnvironmentLast)
    return failure("its kernel takes parameters in an unknown way");
  for (const Extent &Image : Into.Images)
    FERRY_TRY(checkWithin(Image, ContentsBytes));
  for (const Block &Each : Into.Blocks) {
    if (Each.What > Block::Table || !Each.Bytes || (Each.Address | Each.Bytes) >= AddressLimit)
      return failure("its manifest has an impossible block");
    if (Each.What != Block::Table)
      FERRY_TRY(checkWithin({Each.Offset, Each.Bytes}, ContentsBytes));
  }
  return {};
}

Error decode(std::string_view Text, uint64_t ContentsBytes, ResultsManifest &Into) {
  FERRY_TRY(parse(Text, Into));
  for (const auto &[Address, Piece] : Into.Changed)
    FERRY_TRY(checkWithin(Piece, ContentsBytes));
  return {};
}

} // namespace ferry::record
