add_library(ferry-support STATIC child_process.cpp elf_file.cpp errors.cpp files.cpp format.cpp
                                 imports.cpp kernel_names.cpp loaded_file.cpp
                                 offload_binary.cpp parse.cpp print_reader.cpp setting_names.cpp
                                 settings.cpp)
target_include_directories(ferry-support SYSTEM PUBLIC
                           $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(ferry-support PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
