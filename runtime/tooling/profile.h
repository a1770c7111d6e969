// FERRY_PROFILE: a table of kernels and copies, on standard error at exit.
#pragma once

namespace ferry {

void startProfile();

} // namespace ferry
