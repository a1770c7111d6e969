// Flang does not see that a combined construct such as `target parallel` shares its variables, and
// gives the tasks within it private copies.
#pragma once

namespace Fortran::semantics {
class Scope;
} // namespace Fortran::semantics

namespace ferry::fortran {

/// Call it after semantic analysis.
void shareWithTasks(Fortran::semantics::Scope &Root);

} // namespace ferry::fortran
