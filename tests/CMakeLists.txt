find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Makes the test program <folder>_tests from every source file in that folder.
function(uopscope_tests folder library)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE ${library} GTest::gmock_main rapidcheck
                        fmt::fmt nlohmann_json::nlohmann_json Zydis::Zydis)
  target_compile_definitions(${folder}_tests PRIVATE UOPSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             UOPSCOPE_PROGRAM="${PROJECT_BINARY_DIR}/uopscope")
  # Optimising the tests themselves would double the build for no gain.
  target_compile_options(${folder}_tests PRIVATE -O0)
  uopscope_warnings(${folder}_tests)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${folder}_tests PRIVATE <gmock/gmock.h> <fmt/format.h>)
  endif()
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 900)
endfunction()

foreach(layer support instr_db jit analysis bench cli)
  uopscope_tests(${layer} uopscope_${layer})
endforeach()
add_dependencies(cli_tests uopscope)
uopscope_tests(fuzz uopscope_cli)

# This one follows the dependencies of over 100,000 kernels.
set_source_files_properties(jit/dataflow.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<NOT:$<CONFIG:None>>:-O2>)

option(UOPSCOPE_FUZZER "Build the parsers into a libFuzzer program, as the fuzz preset does" OFF)
if(UOPSCOPE_FUZZER)
  # Instrumented code is slow to build, so of the upper folders it takes only the readers.
  file(GLOB readers CONFIGURE_DEPENDS ../analysis/counts/*.cpp ../cli/memory_json_*.cpp)
  add_executable(fuzzer fuzz/fuzzer.cpp fuzz/parser_checks.cpp fuzz/parser_seeds.cpp ${readers}
                 ../cli/json_text.cpp ../jit/snippet/object_file.cpp ../jit/snippet/source_text.cpp)
  target_link_libraries(fuzzer PRIVATE uopscope_instr_db fmt::fmt nlohmann_json::nlohmann_json)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
