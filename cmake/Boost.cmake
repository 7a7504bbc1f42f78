# Boost::headers and Boost::program_options: the system's or, for a compiler that cannot use the system's library,
# built from the folder that packaging/boost.sh makes.
if(NOT CLSWEEP_BOOST_SOURCES)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
  return()
endif()

add_library(Boost::headers INTERFACE IMPORTED)
target_include_directories(Boost::headers INTERFACE ${CLSWEEP_BOOST_SOURCES}/include)

file(GLOB boost_sources ${CLSWEEP_BOOST_SOURCES}/src/*.cpp)
add_library(boost_program_options STATIC ${boost_sources})
target_link_libraries(boost_program_options PUBLIC Boost::headers)
target_compile_options(boost_program_options PRIVATE -w $<$<CONFIG:Release>:-O1>)
target_compile_definitions(boost_program_options PRIVATE BOOST_BIND_GLOBAL_PLACEHOLDERS)
add_library(Boost::program_options ALIAS boost_program_options)
