# What tests put under the real executable: an OpenCL layer, and stand-ins for NVIDIA's libraries.
# The layer also goes under programs that are captured, which lack a sanitizer's runtime.
clsweep_without_sanitizers()

add_library(test_layer MODULE layer.cpp persona.cpp faults.cpp clock.cpp trace.cpp failing_call.cpp)
add_library(test_nvml MODULE nvml.cpp)
foreach(module test_layer test_nvml)
  target_include_directories(${module} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_compile_definitions(${module} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_compile_options(${module} PRIVATE -O0)
endforeach()
target_link_libraries(test_layer PRIVATE ${CMAKE_DL_LIBS})
# Each file keeps its own state under the same names.
set_target_properties(test_layer PROPERTIES UNITY_BUILD OFF)
set_target_properties(test_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)
