# Everything needed to build, test and run clsweep with no root. See docs/install.md.
name: clsweep
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - libboost-devel
  - fmt
  - nlohmann_json
  - xxhash
  - clang  # Reads users' kernels.
  - binutils  # Finds the lines of a program's calls.
  - clhpp
  - ocl-icd
  - ocl-icd-system  # Shows the environment's loader the drivers in /etc/OpenCL/vendors.
  - pocl-cpu
  - gnuplot
  - catch2
  - python
