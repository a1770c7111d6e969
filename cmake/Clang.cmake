# A toolchain file. Ferry is built with the LLVM that its wrappers run, and llvm-major names that.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/llvm-major" FERRY_LLVM_MAJOR)
set(CMAKE_C_COMPILER clang-${FERRY_LLVM_MAJOR})
set(CMAKE_CXX_COMPILER clang++-${FERRY_LLVM_MAJOR})
