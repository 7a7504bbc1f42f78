find_package(Catch2 REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_library(catch_main STATIC support/catch_main.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2 clsweep_base)
target_compile_options(catch_main PRIVATE -O0)

# Each folder of unit/ is one Catch2 program, which links the folder of src/ that has its name.
# Optimising test code costs far more time than it saves.
file(GLOB suites CONFIGURE_DEPENDS LIST_DIRECTORIES true unit/*)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME)
  if(NOT TARGET clsweep_${name})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE catch_main clsweep_${name})
  target_include_directories(test_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(test_${name} PRIVATE CLSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(test_${name} PRIVATE -O0)
  add_test(NAME unit.${name} COMMAND test_${name})
  set_tests_properties(unit.${name} PROPERTIES ENVIRONMENT "OCL_ICD_VENDORS=pocl.icd")
endforeach()

add_subdirectory(layer)
add_subdirectory(clients)

# Each cli/test_*.py drives the real executable.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REPLACE "test_" "cli." name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "CLSWEEP_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
