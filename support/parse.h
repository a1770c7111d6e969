// Values as people type them: any case, with stray spaces. An error says what is allowed.
#pragma once

#include <ferry/error.h>

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ferry {

std::string_view trim(std::string_view Text);
std::string lowercase(std::string_view Text);
/// With '?' for each control character, so that a file's text cannot command a terminal.
std::string printable(std::string Text);
/// Keeps empty parts.
std::vector<std::string_view> split(std::string_view Text, char Separator);
/// Whether some part of \p Text fits \p Pattern, in which `*` stands for any characters.
bool containsPattern(std::string_view Text, std::string_view Pattern);

Expected<bool> parseSwitch(std::string_view Text);
Expected<uint64_t> parseCount(std::string_view Text, uint64_t Least, uint64_t Most);
/// A mask in decimal or hexadecimal; -1 is every bit.
Expected<uint32_t> parseBits(std::string_view Text);
/// Bytes, or a number of K, M, G or T. `K`, `KB` and `KiB` all mean 1024.
Expected<uint64_t> parseSize(std::string_view Text);
/// Such as "1.5 MiB".
std::string describeBytes(uint64_t Bytes);
/// A positive number of `s` or `ms`; seconds without a unit.
Expected<std::chrono::milliseconds> parseTime(std::string_view Text);

} // namespace ferry
