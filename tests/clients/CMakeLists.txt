# Programs to capture, built as their users would: with none of our warnings or sanitizers.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
function(client name source header)
  find_path(${name}_headers ${header})
  if(${name}_headers)
    add_executable(${name} ${source})
    target_include_directories(${name} SYSTEM PRIVATE ${${name}_headers})
    target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=120 VIENNACL_WITH_OPENCL)
    target_compile_options(${name} PRIVATE -O0 -w)
    target_link_libraries(${name} PRIVATE OpenCL::OpenCL ${ARGN})
    set_target_properties(${name} PROPERTIES CXX_STANDARD 14 EXPORT_COMPILE_COMMANDS OFF SKIP_BUILD_RPATH ON)
  endif()
endfunction()

client(client_viennacl ${PROJECT_SOURCE_DIR}/docs/example/viennacl.cpp viennacl/vector.hpp)
client(client_clblast clblast.cpp clblast_c.h clblast)

add_executable(client_habits habits.cpp)
target_link_libraries(client_habits PRIVATE OpenCL::OpenCL Threads::Threads)
add_library(own_loader MODULE own_loader.cpp)
target_include_directories(own_loader SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(own_loader PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(client_habits own_loader PROPERTIES COMPILE_OPTIONS "-O0;-w" EXPORT_COMPILE_COMMANDS OFF
                      SKIP_BUILD_RPATH ON)

add_executable(client_wasteful wasteful.cpp)
target_link_libraries(client_wasteful PRIVATE OpenCL::OpenCL Threads::Threads)
set_target_properties(client_wasteful PROPERTIES COMPILE_OPTIONS "-O0;-g;-w" EXPORT_COMPILE_COMMANDS OFF SKIP_BUILD_RPATH ON)
