add_subdirectory(fortran)
add_subdirectory(frontend)
add_subdirectory(passes)
add_subdirectory(driver)

# In GPU code, most of these stand in front of clang's headers of the same names.
foreach(header __clang_openmp_device_functions.h bits/c++config.h bits/random.tcc complex.h
               ferry_preprocessing.h math.h new)
  configure_file(include/${header} "${FERRY_LIB_DIR}/ferry/include/${header}" COPYONLY)
endforeach()

configure_file("${PROJECT_SOURCE_DIR}/include/ferry/async_copy.h"
               "${PROJECT_BINARY_DIR}/include/ferry/async_copy.h" COPYONLY)
