# vmovddup ymm, m256 (VMOVDDUPYrm): ports 1*FP12+1*FP45+1*LD012, against 1*LS01.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: 1*FP12 in place of nothing.
# The code is 15 instances in a stream with 1 for every 1 of `vbroadcastss xmm, xmm`. For each such
# group the table implies 1 cycles, and the reference 0.5.
#
# $ uopscope run -f 023-ports-vmovddup-ymm-m256.s
#     7.51 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 023-ports-vmovddup-ymm-m256.s
#     15.03 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
vmovddup ymm2, ymmword ptr [r8]
vbroadcastss xmm3, xmm1
vmovddup ymm4, ymmword ptr [r8]
vbroadcastss xmm5, xmm1
vmovddup ymm6, ymmword ptr [r8]
vbroadcastss xmm7, xmm1
vmovddup ymm8, ymmword ptr [r8]
vbroadcastss xmm9, xmm1
vmovddup ymm10, ymmword ptr [r8]
vbroadcastss xmm11, xmm1
vmovddup ymm12, ymmword ptr [r8]
vbroadcastss xmm13, xmm1
vmovddup ymm14, ymmword ptr [r8]
vbroadcastss xmm15, xmm1
vmovddup ymm0, ymmword ptr [r8]
vbroadcastss xmm2, xmm1
vmovddup ymm3, ymmword ptr [r8]
vbroadcastss xmm4, xmm1
vmovddup ymm5, ymmword ptr [r8]
vbroadcastss xmm6, xmm1
vmovddup ymm7, ymmword ptr [r8]
vbroadcastss xmm8, xmm1
vmovddup ymm9, ymmword ptr [r8]
vbroadcastss xmm10, xmm1
vmovddup ymm11, ymmword ptr [r8]
vbroadcastss xmm12, xmm1
vmovddup ymm13, ymmword ptr [r8]
vbroadcastss xmm14, xmm1
vmovddup ymm15, ymmword ptr [r8]
vbroadcastss xmm0, xmm1
