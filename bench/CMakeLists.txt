uopscope_layer(bench)
target_link_libraries(uopscope_bench
  PUBLIC uopscope_jit uopscope_analysis
  PRIVATE PkgConfig::hwloc Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(uopscope_bench SYSTEM PRIVATE ${PFM_INCLUDE_DIR})
target_compile_definitions(uopscope_bench PRIVATE UOPSCOPE_VERSION="${PROJECT_VERSION}")
