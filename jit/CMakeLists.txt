uopscope_layer(jit)
target_link_libraries(uopscope_jit PUBLIC uopscope_instr_db PRIVATE Zydis::Zydis asmjit::asmjit)
