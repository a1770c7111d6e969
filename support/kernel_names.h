// What a kernel's symbol says about where it is written.
#pragma once

#include <string>
#include <string_view>

namespace ferry {

/// Such as "kernel __omp_offloading_1_2_main_l12 (in main, line 12)", which needs no -g.
std::string describeKernel(std::string_view Symbol);
/// Such as "main, line 12".
std::string titleOfKernel(std::string_view Symbol);
/// Such as "target region in main", or a plain function's demangled name.
std::string titleOfFunction(std::string_view Symbol);
/// As titleOfKernel, without parameters and templates' arguments.
std::string shortTitleOfKernel(std::string_view Symbol);

} // namespace ferry
