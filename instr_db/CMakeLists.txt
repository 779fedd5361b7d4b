uopscope_layer(instr_db)
target_link_libraries(uopscope_instr_db
  PUBLIC uopscope_support
  PRIVATE Zydis::Zydis asmjit::asmjit nlohmann_json::nlohmann_json simdjson::simdjson
          pugixml::pugixml)
