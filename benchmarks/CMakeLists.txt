add_executable(mix_prediction EXCLUDE_FROM_ALL mix_prediction.cpp)
target_link_libraries(mix_prediction PRIVATE uopscope_bench fmt::fmt)
uopscope_warnings(mix_prediction)

find_package(benchmark REQUIRED)
file(GLOB suite_sources CONFIGURE_DEPENDS suite/*.cpp)
add_executable(speed_suite ${suite_sources})
target_link_libraries(speed_suite PRIVATE uopscope_bench benchmark::benchmark fmt::fmt)
target_compile_definitions(speed_suite PRIVATE UOPSCOPE_PROGRAM="$<TARGET_FILE:uopscope>")
add_dependencies(speed_suite uopscope)
uopscope_warnings(speed_suite)

# The program must go on accepting the generated files. These sizes have no target for their time.
add_test(NAME speed_suite_inputs COMMAND speed_suite --benchmark_min_time=0
         "--benchmark_filter=^(classify_.*|import_.*|validate_against)/small")
