// What Ferry does not provide ends the program by name, and a bad setting says what is allowed.
// REQUIRES: once
// RUN: %compile-cxx %s -o %t
// RUN: not --crash %run %t replay 2>&1 | FileCheck %s --check-prefix=REPLAY
// REPLAY: error: __tgt_activate_record_replay belongs to LLVM's record and replay
// RUN: env FERRY_POOL_SIZE=lots not --crash %run %t 2>&1 | FileCheck %s --check-prefix=SETTING
// SETTING: error: FERRY_POOL_SIZE='lots': expected a size such as
// RUN: env FERRY_POOL_SIZE=' 64 MiB' FERRY_LOG=Off FERRY_DEFERRED_STREAMS= %run %t
extern "C" int __tgt_activate_record_replay(long Device, long Bytes, void *Address, bool Records,
                                            bool SavesOutput, long *Offset);

int main(int Count, char **) {
  int Seen = 0;
#pragma omp target map(from : Seen)
  Seen = 7;
  long Offset = 0;
  if (Count > 1)
    __tgt_activate_record_replay(0, 4096, nullptr, true, false, &Offset);
  return Seen != 7;
}
