#include "test/simulator/amdgcn/bench.h"
#include "test/simulator/math_check.h"

namespace ferry::sim::test {
namespace {

class Math : public Bench {
  void SetUp() override { load("math"); }
};
INSTANTIATE_TEST_SUITE_P(Amdgcn, Math, testing::Values(Wave64, Wave32),
                         testing::PrintToStringParamName());

TEST_P(Math, OcmlAgreesWithTheHostsLibrary) {
  auto *Results = words<double>(100);
  for (double X : MathArguments) {
    run("evaluate", {}, Results, X, 1.7);
    expectHostsResults(Results, X, 1.7);
  }
}

} // namespace
} // namespace ferry::sim::test
