# The library that `capture` preloads into the user's program. It carries its C++ runtime, hidden, and is never
# built with a sanitizer, whose runtime that program would lack.
clsweep_without_sanitizers()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clsweep_preload MODULE ${sources})
target_include_directories(clsweep_preload PRIVATE ${source_root})
target_include_directories(clsweep_preload SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(clsweep_preload PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_1_APIS
                           CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(clsweep_preload PRIVATE Boost::headers nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(clsweep_preload PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections
                    LINKER:--no-undefined LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(clsweep_preload PROPERTIES OUTPUT_NAME clsweep-capture
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Its dlsym must end in a jump.
set_source_files_properties(loader.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-stack-protector"
                            SKIP_UNITY_BUILD_INCLUSION ON)
