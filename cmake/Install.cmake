# The installation and its packages. The build tree has their shape already.
include(CMakePackageConfigHelpers)

foreach(step compile link)
  set(config "${FERRY_LIB_DIR}/ferry/${step}.cfg")
  add_custom_command(OUTPUT "${config}" COMMAND ferry-cc --showme:${step}-config > "${config}"
                     DEPENDS ferry-cc VERBATIM)
  list(APPEND configs "${config}")
endforeach()
add_custom_target(ferry-clang-configs ALL DEPENDS ${configs})

configure_file(cmake/ferry.pc.in "${FERRY_LIB_DIR}/pkgconfig/ferry.pc" @ONLY)
foreach(file FerryConfig.cmake FerryOffload.cmake llvm-major)
  configure_file(cmake/${file} "${FERRY_LIB_DIR}/cmake/Ferry/${file}" COPYONLY)
endforeach()
write_basic_package_version_file("${FERRY_LIB_DIR}/cmake/Ferry/FerryConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)

install(DIRECTORY "${FERRY_BIN_DIR}" "${FERRY_LIB_DIR}" "${PROJECT_BINARY_DIR}/include"
        DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs examples DESTINATION share/doc/ferry)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/ferry)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# In a folder that the loader searches, Ferry's libomptarget would replace LLVM's for everybody.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE /opt/ferry)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME ferry)
set(CPACK_PACKAGE_CONTACT "The Ferry project")
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/cmake/PackageOptions.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(n ${FERRY_LLVM_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${n}, clang-tools-${n}, lld-${n}, libomp-${n}-dev, libfmt${fmt_VERSION_MAJOR}, libzstd1, zlib1g")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS flang-${n})
include(CPack)
