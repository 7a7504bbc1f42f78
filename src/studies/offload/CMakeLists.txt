clsweep_folder(studies/offload clsweep_measure clsweep_views OpenMP::OpenMP_CXX)

# The host baseline must be fast in every build type, with vector forms of sin and exp.
set(fast -O3 -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND fast -fveclib=libmvec)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 OR WIN32)
  list(APPEND fast -ffp-contract=fast)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CLSWEEP_SANITIZE)
  list(APPEND fast -Wno-pass-failed) # The sanitizers' checks keep clang from vectorising.
endif()
set_source_files_properties(host_work.cpp PROPERTIES COMPILE_OPTIONS "${fast}")
