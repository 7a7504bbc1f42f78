# One library a folder. Which folder may include which is in docs/architecture.md.
set(source_root ${CMAKE_CURRENT_SOURCE_DIR})
if(WIN32)
  set(other_systems "posix|linux")
else()
  set(other_systems windows)
endif()
function(clsweep_folder folder)
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source_root}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/os/(${other_systems})_[^/]*$")
  add_library(clsweep_${name} STATIC ${sources})
  target_include_directories(clsweep_${name} PUBLIC ${source_root})
  target_link_libraries(clsweep_${name} PUBLIC ${ARGN})
  # Only these run long loops on the host. For the rest, more optimising just makes the build slow.
  if(NOT name MATCHES "^(base|files|memory|offload)$")
    target_compile_options(clsweep_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

clsweep_folder(base $<IF:$<BOOL:${CLSWEEP_PORTABLE}>,fmt::fmt-header-only,fmt::fmt> Boost::headers
               nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
clsweep_folder(device clsweep_base OpenCL::OpenCL)
clsweep_folder(render clsweep_base)
clsweep_folder(files clsweep_base)
clsweep_folder(point clsweep_device clsweep_files)
clsweep_folder(analysis clsweep_point)
clsweep_folder(views clsweep_analysis clsweep_render)
clsweep_folder(kernel clsweep_point Boost::program_options)
clsweep_folder(run clsweep_point)
clsweep_folder(measure clsweep_kernel clsweep_run)
clsweep_folder(search clsweep_measure clsweep_analysis)
clsweep_folder(cli Boost::program_options)
if(NOT WIN32)
  add_subdirectory(intercept)
endif()

# Each study builds itself.
file(GLOB studies CONFIGURE_DEPENDS RELATIVE ${source_root}/studies studies/*)
foreach(study IN LISTS studies)
  add_subdirectory(studies/${study})
  target_link_libraries(clsweep_cli PUBLIC clsweep_${study})
endforeach()

target_include_directories(clsweep_kernel SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
clsweep_embed(clsweep_kernel kernel_files ${PROJECT_SOURCE_DIR}/cl/*.cl ${PROJECT_SOURCE_DIR}/cl/*/*.cl)
clsweep_embed(clsweep_render page_files ${source_root}/render/page/*)
# With a minimum of 1.1 the bindings ask every device for its version, and crash if that call fails.
target_compile_definitions(clsweep_device PUBLIC CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CLSWEEP_SANITIZE)
  # NVML is called through declarations of our own, whose type names differ from the library's.
  target_compile_options(clsweep_device PRIVATE -fno-sanitize=function)
endif()

add_executable(clsweep cli/main.cpp)
if(WIN32)
  target_sources(clsweep PRIVATE ${PROJECT_SOURCE_DIR}/packaging/windows/clsweep.rc)
endif()
target_link_libraries(clsweep PRIVATE clsweep_cli)
set_target_properties(clsweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The commit is looked up at every build, in a library of its own so that a new one recompiles nothing else.
set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(clsweep_commit BYPRODUCTS ${version_source}
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION} -DSOURCE=${PROJECT_SOURCE_DIR}
          -DOUTPUT=${version_source} -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
add_library(clsweep_version STATIC ${version_source})
add_dependencies(clsweep_version clsweep_commit)
target_include_directories(clsweep_version PRIVATE ${source_root})
target_link_libraries(clsweep_base PUBLIC clsweep_version)
