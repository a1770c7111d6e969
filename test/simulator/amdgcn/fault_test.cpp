// Kernels that go wrong are stopped, and the report says where and why.
#include "test/simulator/amdgcn/bench.h"

namespace ferry::sim::test {
namespace {

using enum FaultKind;

class Faults : public Bench {
  void SetUp() override { load("faults"); }
};
INSTANTIATE_TEST_SUITE_P(Amdgcn, Faults, testing::Values(Wave64, Wave32, Unoptimized),
                         testing::PrintToStringParamName());

TEST_P(Faults, AReportNamesTheKernelBlockThreadAndLine) {
  expectFault(IllegalAddress,
              R"(kernel 'poke' on device 0, team 2, thread 69, at .*faults.h:10: )"
              "illegal write of 4 bytes: 0x0 is a null pointer",
              attempt("poke", groups(3, 70), nullptr));
}

TEST_P(Faults, BadGlobalAccesses) {
  expectFault(IllegalAddress, "0 bytes past the end", attempt("poke", {}, words(3) + 3));
  expectFault(IllegalAddress, "'Constant' .* read-only", attempt("writeConstant", {}));
}

TEST_P(Faults, MemoryOfAnotherOwner) {
  expectFault(IllegalAddress, "is on the stack of another GPU thread",
              attempt("shareLocal", groups(1, 2), words(), words<int *>()));
  int **Mailbox = words<int *>();
  run("leakShared", {}, Mailbox);
  expectFault(IllegalAddress, "is in the shared memory of another block",
              attempt("follow", {}, words(), Mailbox));
}

TEST_P(Faults, ACastDoesNotMakeAForeignAddressTheThreadsOwn) {
  int **Mailbox = words<int *>();
  run("leakLocal", {}, Mailbox);
  expectFault(IllegalAddress, "was cast from an address that is not",
              attempt("followAsPrivate", {}, words(), Mailbox));
  expectFault(IllegalAddress, "was cast from an address that is not",
              attempt("readAsShared", {}, words(2)));
}

TEST_P(Faults, AccessesOutsideTheGroupSegment) {
  for (int Index : {-1, 4})
    expectFault(IllegalAddress, "outside the block's 16 bytes of shared memory",
                attempt("indexShared", {}, Index));
  run("indexDynamic", {.DynamicLdsBytes = 40}, 9);
  expectFault(IllegalAddress, "outside the block's 40 bytes of shared memory",
              attempt("indexDynamic", {.DynamicLdsBytes = 40}, 10));
}

TEST_P(Faults, ADynamicStackEndsWithThePrivateSegment) {
  int *Result = words();
  run("recurse", {.DynamicStackBytes = 16 << 10}, Result, 100);
  EXPECT_EQ(*Result, 5050);
  expectFault(StackOverflow, "stack overflow", attempt("recurse", {}, Result, 100));
  run("dynamicFrame", {}, Result, 100, 99);
  EXPECT_EQ(*Result, 8);
  expectFault(StackOverflow, "stack overflow", attempt("dynamicFrame", {}, Result, 300, 0));
  run("largeFrame", {}, Result, 4095);
  EXPECT_EQ(*Result, 6);
}

TEST_P(Faults, TrapsAndBadCalls) {
  expectFault(Trap, "faults.cpp:13: trap", attempt("trap", {}));
  expectFault(IllegalCall, "is not a device function", attempt("call", {}, &std::abort));
}

TEST_P(Faults, UnknownOperationsAreNamedWhenReached) {
  run("unknownIntrinsic", {}, words(), 0);
  expectFault(Unsupported, "not support the intrinsic 'llvm.amdgcn.s.getreg'",
              attempt("unknownIntrinsic", {}, words(), 1));
  expectFault(Unsupported, "not support the inline assembly 's_icache_inv'",
              attempt("unknownAssembly", {}));
}

TEST_P(Faults, EndlessSpinsMakeNoProgress) {
  for (const char *Kernel : {"spinOnAtomic", "spinWithBarriers", "spinOnNothing"})
    expectFault(Deadlock, "threads", attempt(Kernel, groups(1, 70), words()));
}

} // namespace
} // namespace ferry::sim::test
