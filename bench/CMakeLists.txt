# Each .cpp here is a benchmark program, built on request: cmake --build build --target bench_NAME
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${program})
  target_link_libraries(bench_${name} PRIVATE clsweep_cli)
endforeach()
