# vcmpps ymm, ymm, ymm, i8 (VCMPPSYrri): ports 1*FP01, against 1*FP23.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: 1*FP01 in place of 1*FP23.
# The code is 6 instances in a stream with 1 for every 1 of `vaddpd xmm, xmm, xmm`. For each such
# group the table implies 0.5 cycles, and the reference 1.
#
# $ uopscope run -f 021-ports-vcmpps-ymm-ymm-ymm-i8.s
#     6.01 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 021-ports-vcmpps-ymm-ymm-ymm-i8.s
#     3.02 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
vcmpps ymm5, ymm1, ymm2, 0x2
vaddpd xmm6, xmm3, xmm4
vcmpps ymm7, ymm1, ymm2, 0x2
vaddpd xmm8, xmm3, xmm4
vcmpps ymm9, ymm1, ymm2, 0x2
vaddpd xmm10, xmm3, xmm4
vcmpps ymm11, ymm1, ymm2, 0x2
vaddpd xmm12, xmm3, xmm4
vcmpps ymm13, ymm1, ymm2, 0x2
vaddpd xmm14, xmm3, xmm4
vcmpps ymm15, ymm1, ymm2, 0x2
vaddpd xmm0, xmm3, xmm4
