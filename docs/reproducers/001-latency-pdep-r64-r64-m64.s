# pdep r64, r64, m64 (PDEP64rm): latency registers -> result 1, against 3.01.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: forms that the table puts on
# ALU0123.
# The code is 4 instances in a chain from op2 to op1.
#
# $ uopscope run -f 001-latency-pdep-r64-r64-m64.s
#     12.02 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 001-latency-pdep-r64-r64-m64.s
#     4.02 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
pdep r10, r9, qword ptr [r8]
pdep r11, r10, qword ptr [r8]
pdep r14, r11, qword ptr [r8]
pdep r9, r14, qword ptr [r8]
