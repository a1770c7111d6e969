// Objects of a clang that the wrappers' linker cannot take.
#pragma once

#include <filesystem>

namespace ferry::wrapper {

/// Up to clang 20, an object lists its regions in a section that the link no longer reads. Throws
/// UsageError if the object or archive \p File has that.
void refuseOlderObjects(const std::filesystem::path &File);

} // namespace ferry::wrapper
