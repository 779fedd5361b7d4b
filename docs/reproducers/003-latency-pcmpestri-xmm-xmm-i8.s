# pcmpestri xmm, xmm, i8 (PCMPESTRIrri): latency 6, against 13.09.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: forms that the table puts on
# FP0123.
# The code is 1 instance in a chain from eax to ecx.
#
# $ uopscope run -f 003-latency-pcmpestri-xmm-xmm-i8.s
#     14.00 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 003-latency-pcmpestri-xmm-xmm-i8.s
#     7.01 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
pcmpestri xmm1, xmm2, 0x2
movsxd rax, ecx
