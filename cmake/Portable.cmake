# The tarball's executable carries every library but glibc and the OpenCL loader, and exports none of them:
# OpenCL drivers load into the same process and must get the system's libstdc++, not ours.
add_link_options(-static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--gc-sections)
set(CMAKE_SKIP_RPATH ON)

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libgomp.a OUTPUT_VARIABLE static_gomp
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_target_properties(OpenMP::OpenMP_CXX PROPERTIES
                      INTERFACE_LINK_LIBRARIES "${static_gomp};Threads::Threads;${CMAKE_DL_LIBS}")
