uopscope_layer(bench)
target_link_libraries(uopscope_bench
  PUBLIC uopscope_jit uopscope_analysis
  PRIVATE PkgConfig::hwloc Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(uopscope_bench SYSTEM PRIVATE ${PFM_INCLUDE_DIR})
target_compile_definitions(uopscope_bench PRIVATE UOPSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(uopscope_bench PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# What other projects link. They see only the headers in include/.
add_library(uopscope_library INTERFACE)
add_library(uopscope::uopscope ALIAS uopscope_library)
set_target_properties(uopscope_library PROPERTIES EXPORT_NAME uopscope)
target_compile_features(uopscope_library INTERFACE cxx_std_20)
target_include_directories(uopscope_library INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(uopscope_library INTERFACE $<LINK_ONLY:uopscope_bench>)
