clsweep_folder(studies/program clsweep_search clsweep_views)
if(TARGET clsweep_preload)
  add_dependencies(clsweep_program clsweep_preload)
endif()
