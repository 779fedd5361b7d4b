# adc r64, r64 (ADC64rr): throughput 1, against 0.25.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: forms that the table puts on
# ALU0123.
# The code is 12 instances in a stream without dependencies.
#
# $ uopscope run -f 009-throughput-adc-r64-r64.s
#     4.03 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 009-throughput-adc-r64-r64.s
#     12.00 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
xor eax, eax
adc r9, r8
xor eax, eax
adc r10, r8
xor eax, eax
adc r11, r8
xor eax, eax
adc r14, r8
xor eax, eax
adc r12, r8
xor eax, eax
adc rsi, r8
xor eax, eax
adc rdi, r8
xor eax, eax
adc rbx, r8
xor eax, eax
adc rdx, r8
xor eax, eax
adc rcx, r8
xor eax, eax
adc r13, r8
xor eax, eax
adc rbp, r8
