// Flang drops the step of a section in a clause when it lowers that.
#pragma once

#include <cstdint>

namespace Fortran::parser {
struct Program;
} // namespace Fortran::parser

namespace ferry::fortran {

/// Each upper bound with a step becomes `upper + step / 0`, which flang cannot fold, and which
/// sections.cpp takes apart again. This stands for an upper bound that was left out.
inline constexpr int64_t NoUpperBound = 0x7e44'57e9'0001;

/// Call it after semantic analysis.
void keepSteps(Fortran::parser::Program &Source);

} // namespace ferry::fortran
