uopscope_layer(instr_db)
target_link_libraries(uopscope_instr_db
  PUBLIC uopscope_support
  PRIVATE Zydis::Zydis asmjit::asmjit simdjson::simdjson pugixml::pugixml
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# The program looks for the shipped tables beside itself, and then where an install puts them.
include(GNUInstallDirs)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/results ${PROJECT_BINARY_DIR}/results SYMBOLIC)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_DATADIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE data_from_program)
set_source_files_properties(table_store.cpp PROPERTIES COMPILE_DEFINITIONS
  UOPSCOPE_INSTALLED_RESULTS="${data_from_program}/uopscope/shipped")
