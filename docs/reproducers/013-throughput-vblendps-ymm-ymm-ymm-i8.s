# vblendps ymm, ymm, ymm, i8 (VBLENDPSYrri): throughput 0.5, against 0.25.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: forms that the table puts on
# FP01.
# The code is 14 instances in a stream without dependencies.
#
# $ uopscope run -f 013-throughput-vblendps-ymm-ymm-ymm-i8.s
#     3.51 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 013-throughput-vblendps-ymm-ymm-ymm-i8.s
#     7.01 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
vblendps ymm3, ymm1, ymm2, 0x2
vblendps ymm4, ymm1, ymm2, 0x2
vblendps ymm5, ymm1, ymm2, 0x2
vblendps ymm6, ymm1, ymm2, 0x2
vblendps ymm7, ymm1, ymm2, 0x2
vblendps ymm8, ymm1, ymm2, 0x2
vblendps ymm9, ymm1, ymm2, 0x2
vblendps ymm10, ymm1, ymm2, 0x2
vblendps ymm11, ymm1, ymm2, 0x2
vblendps ymm12, ymm1, ymm2, 0x2
vblendps ymm13, ymm1, ymm2, 0x2
vblendps ymm14, ymm1, ymm2, 0x2
vblendps ymm15, ymm1, ymm2, 0x2
vblendps ymm0, ymm1, ymm2, 0x2
