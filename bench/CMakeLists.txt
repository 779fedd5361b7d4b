uopscope_layer(bench)
target_link_libraries(uopscope_bench
  PUBLIC uopscope_jit uopscope_analysis
  PRIVATE PkgConfig::hwloc Threads::Threads)
target_compile_definitions(uopscope_bench PRIVATE UOPSCOPE_VERSION="${PROJECT_VERSION}")
