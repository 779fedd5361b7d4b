cmake_minimum_required(VERSION 3.25)
project(uopscope VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Latency, throughput and port usage of x86 instructions")

option(UOPSCOPE_CLI "Build and install the program, not only the library" ${PROJECT_IS_TOP_LEVEL})
option(UOPSCOPE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(UOPSCOPE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(support)
add_subdirectory(instr_db)
add_subdirectory(jit)
add_subdirectory(analysis)
add_subdirectory(bench)
if(UOPSCOPE_CLI)
  add_subdirectory(cli)
  include(cmake/Install.cmake)
endif()

if(UOPSCOPE_TESTS AND UOPSCOPE_CLI)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
endif()
