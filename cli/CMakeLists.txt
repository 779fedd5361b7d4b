find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)

uopscope_layer(cli)
target_link_libraries(uopscope_cli
  PUBLIC uopscope_bench
  PRIVATE benchmark::benchmark CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(uopscope_cli PRIVATE UOPSCOPE_VERSION="${PROJECT_VERSION}"
                           UOPSCOPE_DESCRIPTION="${PROJECT_DESCRIPTION}")
include(report/EmbedPage.cmake)

add_executable(uopscope main.cpp)
target_link_libraries(uopscope PRIVATE uopscope_cli)
set_target_properties(uopscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
uopscope_warnings(uopscope)
