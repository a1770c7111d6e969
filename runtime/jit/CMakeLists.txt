# The runtime opens this on a cache miss. LLVM is linked statically and hidden, so a compute node
# needs none, and a program with an LLVM of its own shares nothing with this one.
ferry_static_llvm(ferry-jit-llvm nvptxcodegen amdgpucodegen amdgpuasmparser)

add_library(ferry-jit MODULE compiler.cpp library.cpp retarget_amd.cpp retarget_nvidia.cpp)
target_link_libraries(ferry-jit PRIVATE ferry-jit-llvm "${FERRY_BOOST_CONTEXT}")
ferry_precompile(ferry-jit llvm/IR/Instructions.h llvm/IR/Module.h llvm/MC/TargetRegistry.h)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# The build id stands for the compiler in the cache's keys. LLVM's archives want libstdc++'s
# thread-local variables in static storage, which a shared libstdc++ that came by dlopen lacks.
target_link_options(ferry-jit PRIVATE -static-libstdc++ "LINKER:--version-script=${exports}" LINKER:--build-id=sha1
                    LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(ferry-jit PROPERTIES PREFIX "" OUTPUT_NAME jit LINK_DEPENDS "${exports}"
                                           LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry")
