// Values that users type, and names that the compiler passes.
#include "runtime/tooling/coverage.h"
#include "runtime/tooling/source_text.h"
#include "support/parse.h"
#include "support/settings.h"
#include "test/unit/outcome.h"

namespace ferry {
namespace {

using test::must;

TEST(Parse, TakesSizesAsPeopleTypeThem) {
  for (const char *Text : {"524288", "512K", " 512 kb", "512KiB\r\n", "524288B"})
    EXPECT_EQ(must(parseSize(Text)), 512U << 10) << Text;
  EXPECT_EQ(must(parseSize("3g")), uint64_t{3} << 30);
  EXPECT_EQ(must(parseSize("1.5G")), 3U << 29);
  // Zero turns things off, so no other size may round to it.
  EXPECT_EQ(must(parseSize("0.0001K")), 1U);
  for (const char *Text : {"", "K", ".K", "-1", "1.024", "1,024", "1,5G", "1.2.3M", "1e3", "inf",
                           "0x10", "4Q", "4Kx", "9999999T", "99999999999999999999"})
    EXPECT_FALSE(parseSize(Text)) << Text;
}

TEST(Parse, TakesTimes) {
  for (const char *Text : {"1.5", "1.5s", " 1500 MS\r\n"})
    EXPECT_EQ(must(parseTime(Text)).count(), 1500) << Text;
  for (const char *Text : {"", "s", "0", "-1s", "0.1ms", "2m", "soon", "99999999999999999999"})
    EXPECT_FALSE(parseTime(Text)) << Text;
}

TEST(Parse, TakesSwitchesAndCounts) {
  for (const char *Text : {"1", "ON", " true ", "Yes"})
    EXPECT_TRUE(must(parseSwitch(Text))) << Text;
  for (const char *Text : {"0", "off", "FALSE", "no"})
    EXPECT_FALSE(must(parseSwitch(Text))) << Text;
  EXPECT_FALSE(parseSwitch("2"));
  EXPECT_EQ(must(parseCount(" 8 ", 1, 8)), 8U);
  for (const char *Text : {"0", "9", "4x", "four", "4 4"})
    EXPECT_EQ(parseCount(Text, 1, 8).error().message(), "expected a whole number from 1 to 8");
}

TEST(Parse, TakesMasks) {
  for (const char *Text : {"48", " 0x30", "0X30 "})
    EXPECT_EQ(must(parseBits(Text)), 0x30U) << Text;
  EXPECT_EQ(must(parseBits("-1")), UINT32_MAX);
  for (const char *Text : {"all", "0x", "-2", "1f", "4294967296"})
    EXPECT_FALSE(parseBits(Text)) << Text;
}

TEST(Settings, TakeLlvmsNamesUnlessFerrysAreSet) {
  const std::array<std::pair<const char *, const char *>, 5> Values{
      {{"LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", "7"},
       {"LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0"},
       {"LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT", "8"},
       {"LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT", "false"},
       {"FERRY_HSA_QUEUES", ""}}};
  for (auto [Name, Value] : Values)
    setenv(Name, Value, 1);
  Settings Read = must(Settings::fromEnvironment());
  EXPECT_EQ(Read.HsaQueues, 7U);
  EXPECT_EQ(Read.PoolBytes, 0U);
  EXPECT_EQ(Read.FewestThreadsForShortLoop, 8U);
  EXPECT_FALSE(Read.ReusesTeams);
  setenv("FERRY_HSA_QUEUES", "2", 1);
  EXPECT_EQ(must(Settings::fromEnvironment()).HsaQueues, 2U);
  for (auto [Name, Value] : Values)
    unsetenv(Name);
}

TEST(Interval, NeverBeginsBeforeItsWorkWasIssued) {
  Interval Work{.NotBefore = 100};
  Work.cover(94, 114);
  EXPECT_EQ(Work.Start, 100U);
  EXPECT_EQ(Work.length(), 20U);
  Work.cover(130, 150);
  EXPECT_EQ(Work.Start, 100U);
  EXPECT_EQ(Work.End, 150U);
}

TEST(Coverage, MovesNoEarlierInterval) {
  Coverage Busy;
  Busy.add({.Start = 10, .End = 30});
  Busy.add({.Start = 20, .End = 40, .NotBefore = 20});
  EXPECT_EQ(Busy.total(), 30U);
}

TEST(Coverage, CountsOverlappingTimeOnce) {
  Coverage Busy;
  for (Interval Each :
       {Interval{10, 20}, {30, 40}, {15, 18}, {50, 60}, {18, 35}, {5, 10}, {70, 70}})
    Busy.add(Each);
  EXPECT_EQ(Busy.total(), 45U);
}

TEST(SourceText, ReadsWhatTheCompilerKnows) {
  EXPECT_EQ(SourcePlace{";a.c;main;12;3;;"}.text(), "a.c:12");
  EXPECT_EQ(VariableName{";p[0:n];a.c;12;3;;"}.text(), "'p[0:n]'");
  EXPECT_EQ(VariableName{";s.f;a.c;12;3;;"}.text(), "'s.f'");
  EXPECT_EQ(VariableName{";a.f90;s%x(1:n);12;3;;"}.text(), "'s%x(1:n)'");
  for (const char *Unknown : {";unknown;unknown;0;0;;", "", static_cast<const char *>(nullptr)}) {
    EXPECT_EQ(SourcePlace{Unknown}.text(), "");
    EXPECT_EQ(VariableName{Unknown}.text(), "data");
  }
}

TEST(SourceText, FindsTheLineInAKernelsName) {
  EXPECT_TRUE(
      describeKernel("__omp_offloading_fe_1a_run_loop_l12").ends_with("(in run_loop, line 12)"));
  EXPECT_TRUE(describeKernel("__omp_offloading_fe_1a__Z1fi_l7_2").ends_with("(in f(int), line 7)"));
  for (std::string Odd : {"", "k", "__omp_offloading_", "__omp_offloading_1_l2"})
    EXPECT_EQ(describeKernel(Odd), "kernel " + Odd);
}

} // namespace
} // namespace ferry
