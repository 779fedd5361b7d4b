# lea r64, [b+d8] (LEA64r): ports 1*AGU012, against 1*ALU0123.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: nothing in place of 1*ALU0123.
# The code is 6 instances in a stream with 1 for every 1 of `add r32, i8`. For each such group the
# table implies 0.33 cycles, and the reference 0.5.
#
# $ uopscope run -f 029-ports-lea-r64-b-d8.s
#     3.01 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 029-ports-lea-r64-b-d8.s
#     2.01 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
lea r9, [r8+0x2]
add r10d, 0x2
lea r11, [r8+0x2]
add r14d, 0x2
lea r12, [r8+0x2]
add esi, 0x2
lea rdi, [r8+0x2]
add ebx, 0x2
lea rdx, [r8+0x2]
add ecx, 0x2
lea r13, [r8+0x2]
add ebp, 0x2
