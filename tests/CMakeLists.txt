find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One test program for each code folder, from every source file in its mirror here.
foreach(layer support instr_db jit analysis bench cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}_tests ${sources})
  target_link_libraries(${layer}_tests PRIVATE uopscope_${layer} GTest::gmock_main rapidcheck
                        fmt::fmt nlohmann_json::nlohmann_json Zydis::Zydis)
  target_compile_definitions(${layer}_tests PRIVATE UOPSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             UOPSCOPE_PROGRAM="${PROJECT_BINARY_DIR}/uopscope")
  # Optimising the tests themselves would double the build for no gain.
  target_compile_options(${layer}_tests PRIVATE -O0)
  uopscope_warnings(${layer}_tests)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${layer}_tests PRIVATE <gmock/gmock.h> <fmt/format.h>)
  endif()
  add_test(NAME ${layer} COMMAND ${layer}_tests --gtest_brief=1)
  set_tests_properties(${layer} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 900)
endforeach()

# This one follows the dependencies of over 100,000 kernels.
set_source_files_properties(jit/dataflow.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<NOT:$<CONFIG:None>>:-O2>)

if(TARGET cli_tests)
  add_dependencies(cli_tests uopscope)
endif()
