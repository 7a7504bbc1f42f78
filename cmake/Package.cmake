# What `cmake --install` and CPack deliver. scripts/package builds the packages.
include(GNUInstallDirs)

if(WIN32)
  set(CMAKE_INSTALL_DOCDIR manual)
  install(TARGETS clsweep DESTINATION .)
else()
  # The executable writes its own manual page and completion, so they cannot fall behind its options.
  set(manual_page ${PROJECT_BINARY_DIR}/clsweep.1)
  set(completion ${PROJECT_BINARY_DIR}/clsweep.bash)
  add_custom_command(OUTPUT ${manual_page} ${completion} DEPENDS clsweep VERBATIM
                     COMMAND clsweep manual > ${manual_page}
                     COMMAND clsweep completion > ${completion}
                     COMMENT "Writing the manual page and the bash completion")
  add_custom_target(clsweep_manual ALL DEPENDS ${manual_page} ${completion})

  # Libraries from outside the system's folders, as conda's, must still be found after installing.
  set_target_properties(clsweep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS clsweep)
  # The executable looks for it here, relative to itself.
  install(TARGETS clsweep_preload LIBRARY DESTINATION lib/clsweep)
  install(FILES ${manual_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME clsweep)
endif()

install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
# With all that the pages link to, which tests/ports/check_links.py checks, and that their examples read.
install(DIRECTORY docs plots results TYPE DOC OPTIONAL)
install(FILES bench/check_sums.c DESTINATION ${CMAKE_INSTALL_DOCDIR}/bench OPTIONAL)
install(FILES scripts/sweep.sbatch DESTINATION ${CMAKE_INSTALL_DOCDIR}/scripts OPTIONAL)
if(CLSWEEP_LICENCES)
  install(DIRECTORY ${CLSWEEP_LICENCES} TYPE DOC)
endif()
if(CLSWEEP_PORTABLE)
  if(CLSWEEP_OWN_CLANG)
    install(DIRECTORY ${CLSWEEP_OWN_CLANG}/ DESTINATION lib/clsweep/clang USE_SOURCE_PERMISSIONS)
  endif()
  # conda-forge's compiler writes its own folder into the search path of whatever it links.
  foreach(file bin/clsweep lib/clsweep/libclsweep-capture.so)
    install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${file}\")")
  endforeach()
endif()

set(CPACK_PACKAGE_CONTACT "The clsweep maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "clsweep sweeps workgroup count and size, checks every result, and reports
the peak bandwidth and the smallest launch that reaches it.")
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
set(CPACK_PACKAGE_FILE_NAME clsweep-${PROJECT_VERSION}-${system}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang (>= 1:14)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, gnuplot-nox | gnuplot, pocl-opencl-icd | opencl-icd")
include(CPack)
