cmake_minimum_required(VERSION 3.22)
project(clsweep VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Memory-bandwidth profiler for any OpenCL device")

option(CLSWEEP_STRICT "Treat warnings as errors" OFF)
option(CLSWEEP_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(CLSWEEP_PORTABLE "Link as the tarball needs; scripts/package sets it" OFF)
set(CLSWEEP_BOOST_SOURCES "" CACHE PATH "Build Boost.Program_options from this folder; scripts/package sets it")
option(BUILD_TESTING "Build the tests" ON)
# Parsing Boost, the OpenCL bindings and the JSON library once a folder makes a first build several
# times shorter. Turn it off for quicker rebuilds while editing.
option(CMAKE_UNITY_BUILD "Compile each source folder as one unit" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Lets make compile the folders side by side, as Ninja does.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
                    -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough
                    # Designated initialisers leave members at their defaults on purpose.
                    -Wno-missing-field-initializers)
# An optimising g++ 12 raises these falsely, inside std::optional and std::string. clang's forms stay on.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-maybe-uninitialized -Wno-restrict)
endif()
# Arm's compilers make char unsigned and fuse a*b+c. A file must read and give the same figures on every machine.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char -ffp-contract=off)
  add_compile_options(-Wno-psabi) # Notes on how compilers before g++ 10.1 passed a pair of long doubles.
endif()
if(CLSWEEP_STRICT)
  add_compile_options(-Werror)
endif()
# For a folder whose libraries are loaded into programs that are not ours.
function(clsweep_without_sanitizers)
  foreach(property COMPILE_OPTIONS LINK_OPTIONS)
    get_directory_property(options ${property})
    list(FILTER options EXCLUDE REGEX "sanitize")
    set_directory_properties(PROPERTIES ${property} "${options}")
  endforeach()
endfunction()

if(CLSWEEP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Boost.cmake)
if(WIN32)
  include(cmake/Windows.cmake)
else()
  find_package(fmt REQUIRED)
  find_package(nlohmann_json 3.10 REQUIRED)
  find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
  find_package(OpenCL REQUIRED)
  find_package(OpenMP REQUIRED)
endif()
find_package(Threads REQUIRED)
if(CLSWEEP_PORTABLE)
  include(cmake/Portable.cmake)
endif()

include(cmake/Embed.cmake)
add_subdirectory(src)
include(cmake/Package.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
