# A project of its own: copy this folder to start from it. It uses an installed uopscope, or with
# -DUOPSCOPE_URL=<git URL> it fetches one. uopscope's own build runs it as tests.
cmake_minimum_required(VERSION 3.25)
project(uopscope_examples LANGUAGES CXX)

if(UOPSCOPE_URL)
  include(FetchContent)
  FetchContent_Declare(uopscope GIT_REPOSITORY ${UOPSCOPE_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(uopscope)
elseif(PROJECT_IS_TOP_LEVEL)
  find_package(uopscope 0.1 REQUIRED)
endif()
find_package(benchmark REQUIRED)

add_executable(measure_code measure_code.cpp)
target_link_libraries(measure_code PRIVATE uopscope::uopscope)

add_executable(cycles_benchmark cycles_benchmark.cpp)
target_link_libraries(cycles_benchmark PRIVATE uopscope::uopscope benchmark::benchmark_main)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  enable_testing()
  add_test(NAME measure_code COMMAND measure_code)
  add_test(NAME cycles_benchmark COMMAND cycles_benchmark --benchmark_min_time=0.05)
  set_tests_properties(cycles_benchmark PROPERTIES PASS_REGULAR_EXPRESSION "cycles=[0-9]")
endif()
