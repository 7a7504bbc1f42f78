# One library a folder. Which folder may include which is in docs/architecture.md.
function(clsweep_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(clsweep_${name} STATIC ${sources} core/units.hpp)
  set_target_properties(clsweep_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(clsweep_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(clsweep_${name} PUBLIC ${ARGN})
endfunction()

clsweep_layer(core $<IF:$<BOOL:${CLSWEEP_PORTABLE}>,fmt::fmt-header-only,fmt::fmt> Boost::headers
              nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
clsweep_layer(stats Boost::headers)
clsweep_layer(plan clsweep_core Boost::program_options)
clsweep_layer(measure clsweep_core clsweep_stats clsweep_plan)
clsweep_layer(opencl clsweep_measure OpenCL::OpenCL)
clsweep_layer(host clsweep_measure OpenMP::OpenMP_CXX)
clsweep_layer(record clsweep_core)
clsweep_layer(analyze clsweep_core clsweep_stats)
clsweep_layer(present clsweep_analyze)
clsweep_layer(cli clsweep_opencl clsweep_host clsweep_record clsweep_present Boost::program_options)

clsweep_embed(clsweep_plan kernel_files ${PROJECT_SOURCE_DIR}/cl/*.cl ${PROJECT_SOURCE_DIR}/cl/*/*.cl)
clsweep_embed(clsweep_present page_files ${CMAKE_CURRENT_SOURCE_DIR}/present/page/*)
# With a minimum of 1.1 the bindings ask every device for its version, and crash if that call fails.
target_compile_definitions(clsweep_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)

# The host baseline of `offload` must be fast in every build type, with sin and exp from the C library's vector forms.
target_compile_options(clsweep_host PRIVATE -O3 -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(clsweep_host PRIVATE -fveclib=libmvec)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CLSWEEP_SANITIZE)
  # The sanitizers' checks keep clang from vectorising.
  target_compile_options(clsweep_host PRIVATE -Wno-pass-failed)
  # NVML is called through declarations of our own, whose type names differ from the library's.
  target_compile_options(clsweep_opencl PRIVATE -fno-sanitize=function)
endif()

add_executable(clsweep cli/main.cpp)
target_link_libraries(clsweep PRIVATE clsweep_cli)
set_target_properties(clsweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The commit is looked up at every build, in a library of its own so that a new one recompiles nothing else.
set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(clsweep_commit BYPRODUCTS ${version_source}
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION} -DSOURCE=${PROJECT_SOURCE_DIR}
          -DOUTPUT=${version_source} -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
add_library(clsweep_version STATIC ${version_source})
add_dependencies(clsweep_version clsweep_commit)
target_include_directories(clsweep_version PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(clsweep_core PUBLIC clsweep_version)
