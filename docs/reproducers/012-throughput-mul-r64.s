# mul r64 (MUL64r): throughput 3, against 1.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: forms that the table puts on
# ALU1.
# The code is 1 instance in a stream without dependencies.
#
# $ uopscope run -f 012-throughput-mul-r64.s
#     1.00 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 012-throughput-mul-r64.s
#     3.01 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
xor eax, eax
mul r8
