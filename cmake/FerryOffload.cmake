# Defines Ferry::offload, for find_package and for add_subdirectory alike. A target that links it is
# compiled and linked for the devices in FERRY_OFFLOAD_ARCH.

# `wrapper` is ferry-cc: its path, or its target. Further arguments are what a link needs built.
function(ferry_add_offload_target wrapper)
  set(FERRY_OFFLOAD_ARCH "" CACHE STRING "As --offload-arch takes it; empty means this machine's GPU")
  add_library(Ferry::offload INTERFACE IMPORTED GLOBAL)
  string(REPLACE ";" "," archs "${FERRY_OFFLOAD_ARCH}")
  set(choice)
  if(archs)
    set(choice "--offload-arch=${archs}")
  endif()

  foreach(step compile link)
    set(${step}_file "${CMAKE_CURRENT_BINARY_DIR}/ferry-${step}.rsp")
    add_custom_command(
      OUTPUT "${${step}_file}"
      COMMAND "${wrapper}" --showme:${step} ${choice} > "${${step}_file}"
      DEPENDS "${wrapper}"
      VERBATIM)
  endforeach()
  add_custom_target(ferry-offload-flags DEPENDS "${compile_file}" "${link_file}" ${ARGN})
  add_dependencies(Ferry::offload ferry-offload-flags)

  file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/llvm-major" major)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER languages INCLUDE REGEX "^(C|CXX)$")
  foreach(language IN LISTS languages)
    if(CMAKE_${language}_COMPILER MATCHES "ferry-c(c|\\+\\+)$")
      set(for_compile ${choice})
      set(for_link ${choice})
    elseif(CMAKE_${language}_COMPILER_ID STREQUAL Clang AND CMAKE_${language}_COMPILER_VERSION MATCHES "^${major}\\.")
      set(for_compile "@${compile_file}")
      set(for_link "@${link_file}")
    else()
      list(APPEND unfit "${CMAKE_${language}_COMPILER}")
      continue()
    endif()
    target_compile_options(Ferry::offload INTERFACE "$<$<COMPILE_LANGUAGE:${language}>:${for_compile}>")
    target_link_options(Ferry::offload INTERFACE "$<$<LINK_LANGUAGE:${language}>:${for_link}>")
  endforeach()
  # Such a compiler would ignore the directives without a word.
  if(unfit)
    message(FATAL_ERROR "Ferry::offload needs clang ${major}, not ${unfit}; configure afresh with "
                        "CC=clang-${major} CXX=clang++-${major}")
  endif()
endfunction()
