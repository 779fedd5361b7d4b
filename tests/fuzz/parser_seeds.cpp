#include "tests/fuzz/parser_seeds.h"

#include <elf.h>

#include <array>
#include <bit>
#include <cstddef>

#include "cli/memory_json.h"
#include "tests/cli/memory_samples.h"

namespace uopscope::seeds {

Texts byte_size() {
  return {"4096", "1.5 GiB", "32kb", "1e3M"};
}

Texts csv() {
  return {"a, \"b,\"\"c\"\"\" ,\r\n\r\n,,\n\"two\nlines\",x\rlast"};
}

Texts form_name() {
  return {"lock add qword ptr fs:[rax+rbx*4-8], 0x7f ; a remark",
          "vaddps zmm0{k1}{z}, zmm1, dword bcst [rax]{1to16}",
          "{evex} vcmpltps k1, ymm2, ymm3, {sae}",
          "VADDPS_ER_Z (ZMM, K, ZMM, ZMM)",
          "VPGATHERDD_YMM_VSIB_YMM_YMM",
          "LEA_B_IS_D8 (R64)",
          "XOR_33 (R64, R64)",
          "fadd st(0), st(3)",
          "shl r8, 1fh"};
}

Texts form_query() {
  return {"add\nrax,\nrbx\nlock\nxadd", "vpsad?w zmm, *", "imul\n--isa base\n--category bin*"};
}

Texts ports() {
  return {"1*p0156B+2*p23A + 1*p0", "1*ALU0123+99999999*FP01", "none"};
}

Texts table() {
  return {
      R"json({"format_version":1,"uarch":"SKX","source":{"kind":"measured","name":"a","method":"clock","cpu":"\u00c9"},
"port_map":[{"port":"FP1","runs":["shuffle"]}],"forms":[{"form":"IMUL (R64, R64)",
"latency":[{"from":"op2","to":"op1","cycles":3.004,"spread":0.1,"upper_bound":true,"independent":false,
"eliminated":false,"note":"n","unstable":true,"reason":"r"},{"from":null,"cycles":1e2}],
"throughput":{"loop":0.9996,"unrolled":1,"from_ports":1,"loop_spread":0,"unrolled_spread":0},
"uops":{"slots":1,"executed":1,"mite":1,"ms":0},"ports":"1*p1","ports_note":"n","occupancy":2,
"bottleneck":{"kind":"ports","detail":"p1"},"events":{"e":1},"about":{"url":"u"},
"variants":[{"name":"taken","uops":{"slots":2}}]}],
"skipped":[{"form":"hlt","reason":"privileged"}],"pending":["nop"]})json"};
}

Texts instlatx64() {
  return {
      "CPU#000 Vendor: GenuineIntel CoreType:0x20050654\nCPU#000 Type: \"Some CPU\"\n"
      " 1 X86 :XOR r1_32, r2_32 L: 0.30ns= 1.0c T: 0.09ns= 0.25c\n"
      " 2 SSE :DIVPS xmm, [m128 + 4] L: [memory dep.] T: 0.30ns= 1.00c\n"
      " 3 SSE :DIVPS (x/2.0f) L: 2.64ns= 8.8c T: 0.70ns= 2.33c\n"
      " 4 X86 :LEA r32, [r64 + r64 * 8 + disp8] L: 0.91ns= 3.0c T: [not enough reg]\n",
      "CPUID Manufacturer: AuthenticAMD\r\nCPUID Revision : 00A10F11h\r\n"
      "Inst 1 AVX : {EVEX} VPSADBW y1{k}, y2 L: 1ns= 3.0c T: 1ns= 1.00c\r\n"
      "Inst 2 X86 : 2x 0x66 ASP LNOP3 eax L: 1ns= 3.0c T: 1ns= 1.00c\r\n"
      "Inst 3 X87 : FDIV32 st, <st(i)> L: 1ns= 3.0c T: 1ns= 1.00c\r\n"
      "Inst 4 X86 : DIV r8 12/4b al/bl L: 1ns= 3.0c T: 1ns= 1.00c\r\n"};
}

Texts uops_tsv() {
  return {
      "published_name\tform\tuops\tports\tthroughput\tmax_latency\tlatency\n"
      "ADD (R64, 0)\t\t1\t\t0,3\t1\t\n"
      "\tadd r64, m64\t1\t1*p0156+1*p23\t0.5\t1\top1>op1=1 op2.base>flags=6\n"};
}

Texts uops_xml() {
  return {
      R"xml(<root date="2025-01-01"><extension><instruction string="DIV (M64)" iform="D" url="u">
<operand idx="1" type="mem"/><operand idx="2" type="reg" suppressed="1">RAX</operand>
<operand idx="3" type="flags"/><architecture name="SKX"><IACA version="3.0" TP="9" latency="3"/>
<measurement TP_loop="21" TP_unrolled="21" TP_ports="2" ports="1*p0+3*p15" uops="4" uops_MS="0"
uops_retire_slots_indexed="5" div_cycles="9"><latency start_op="1" target_op="2" min_cycles_addr="35"
max_cycles_mem="90" max_cycles_mem_is_upper_bound="1" cycles_same_reg="1"/></measurement><doc TP="20"/>
</architecture></instruction></extension></root>)xml"};
}

Texts perf_stat() {
  return {
      " Performance counter stats for './a 1' (5 runs):\n"
      " 1,234,567 cpu_core/cycles/u # 3.1 GHz (62.70%)\n 2,500 instructions:k\n"
      " <not counted> branch-misses\n TopdownL1 (cpu_core) # 32.0 %  tma_backend_bound\n"
      " 900 uops_dispatched.port_2_3\n 1.5 seconds time elapsed\n",
      "1.000123456;CPU0;5000;;cycles;100;50,00;;\n1.000123456;S0-C1;2;70;;cache-misses;100;100,00\n"
      "summary;5000;;cycles;100;100,00\n",
      R"({"interval" : 1.000123456, "cpu" : "0", "counter-value" : "50.000000", "event" : "cycles", "pcnt-running" : 99.00}
{
"metric-value" : "20.1",
"metric-unit" : "%  tma_retiring"
})"};
}

Texts counter_table() {
  return {
      "Title\nname;cycles;instructions;loads;stores;llc-misses;uops_dispatched.port_0;x\n"
      "a;1.000.000;2 500;1,5;3;n/a;7;\nTotal;1000000;;;;;\n",
      "a,1000,\"2,500\",10,1,100,10,1\n"};
}

Texts memory() {
  return {to_json(sample_memory_results())};
}

Texts cores() {
  return {to_json(sample_cores_results())};
}

Texts source() {
  return {
      "```asm\nsum(int*):\n.cfi_startproc\n# LLVM-MCA-BEGIN a\n1: \"b c\": add rax, qword [rdi]; "
      "fadd st1 /* x\n*/ addq $1, %rax // y\n; LLVM-MCA-END a\n.ascii \"a\\\";\"\n"
      ".section .debug_info\n.long 1\n"};
}

Texts hex() {
  return {"48 01d8", R"({0x48, 0x1}, "\x48\xd8")"};
}

// A call of an undefined function, and a load through the offset table.
Texts elf() {
  struct Object {
    Elf64_Ehdr header;
    std::array<Elf64_Shdr, 5> sections;
    std::array<Elf64_Sym, 3> symbols;
    std::array<Elf64_Rela, 2> relocations;
    std::array<char, 16> code;
    std::array<char, 16> names;
  };
  const auto section = [](Elf64_Word type, std::size_t offset, std::size_t size) {
    return Elf64_Shdr{.sh_name = 1,
                      .sh_type = type,
                      .sh_offset = offset,
                      .sh_size = size,
                      .sh_link = 4,
                      .sh_info = 1};
  };
  const Object object{
      .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3},
                 .e_machine = EM_X86_64,
                 .e_shoff = offsetof(Object, sections),
                 .e_shnum = 5,
                 .e_shstrndx = 4},
      .sections = {Elf64_Shdr{},
                   section(SHT_PROGBITS, offsetof(Object, code), sizeof(Object::code)),
                   section(SHT_SYMTAB, offsetof(Object, symbols), sizeof(Object::symbols)),
                   section(SHT_RELA, offsetof(Object, relocations), sizeof(Object::relocations)),
                   section(SHT_STRTAB, offsetof(Object, names), sizeof(Object::names))},
      .symbols = {{{}, {.st_name = 7}, {.st_name = 9, .st_shndx = SHN_COMMON, .st_size = 8}}},
      .relocations = {{{1, ELF64_R_INFO(1, R_X86_64_PLT32), -4},
                       {8, ELF64_R_INFO(2, R_X86_64_GOTPCREL), -4}}},
      .names = {"\0.text\0f\0v"}};
  const auto bytes = std::bit_cast<std::array<char, sizeof object>>(object);
  return {std::string(bytes.begin(), bytes.end())};
}

}  // namespace uopscope::seeds
