# The libraries for MinGW, from the folder CLSWEEP_WINDOWS_KIT that packaging/windows.sh makes. The executable carries
# all of them but OpenCL.dll, which it loads at the first OpenCL call, so that it can say when that is missing.
include_directories(SYSTEM ${CLSWEEP_WINDOWS_KIT}/include)
add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN _FILE_OFFSET_BITS=64)
# g++ takes the stack for aligned to 32 bytes when it spills AVX registers, and Windows aligns it to 16.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj,-muse-unaligned-vector-move>)
add_link_options(-static LINKER:--stack,8388608) # As deep a stack as Linux gives.

add_library(fmt::fmt INTERFACE IMPORTED)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
add_library(OpenCL::OpenCL INTERFACE IMPORTED)
target_link_libraries(OpenCL::OpenCL INTERFACE ${CLSWEEP_WINDOWS_KIT}/libOpenCL.a)
add_library(OpenMP::OpenMP_CXX INTERFACE IMPORTED)
target_compile_options(OpenMP::OpenMP_CXX INTERFACE -fopenmp)
target_link_options(OpenMP::OpenMP_CXX INTERFACE -fopenmp)

enable_language(RC)
