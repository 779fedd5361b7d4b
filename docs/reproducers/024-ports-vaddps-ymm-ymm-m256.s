# vaddps ymm, ymm, m256 (VADDPSYrm): ports 1*FP23+1*FP45+1*LD012, against 1*FP23+1*LS01.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: 1*FP45 in place of nothing.
# The code is 48 instances in a stream with 2 for every 1 of `vmovaps m128, xmm`. For each such
# group the table implies 1.5 cycles, and the reference 1.
#
# $ uopscope run -f 024-ports-vaddps-ymm-ymm-m256.s
#     24.08 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 024-ports-vaddps-ymm-ymm-m256.s
#     36.04 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
vaddps ymm2, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9], xmm1
vaddps ymm3, ymm1, ymmword ptr [r8]
vaddps ymm4, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x10], xmm1
vaddps ymm5, ymm1, ymmword ptr [r8]
vaddps ymm6, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x20], xmm1
vaddps ymm7, ymm1, ymmword ptr [r8]
vaddps ymm8, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x30], xmm1
vaddps ymm9, ymm1, ymmword ptr [r8]
vaddps ymm10, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x40], xmm1
vaddps ymm11, ymm1, ymmword ptr [r8]
vaddps ymm12, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x50], xmm1
vaddps ymm13, ymm1, ymmword ptr [r8]
vaddps ymm14, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x60], xmm1
vaddps ymm15, ymm1, ymmword ptr [r8]
vaddps ymm0, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x70], xmm1
vaddps ymm2, ymm1, ymmword ptr [r8]
vaddps ymm3, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x80], xmm1
vaddps ymm4, ymm1, ymmword ptr [r8]
vaddps ymm5, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x90], xmm1
vaddps ymm6, ymm1, ymmword ptr [r8]
vaddps ymm7, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0xa0], xmm1
vaddps ymm8, ymm1, ymmword ptr [r8]
vaddps ymm9, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0xb0], xmm1
vaddps ymm10, ymm1, ymmword ptr [r8]
vaddps ymm11, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0xc0], xmm1
vaddps ymm12, ymm1, ymmword ptr [r8]
vaddps ymm13, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0xd0], xmm1
vaddps ymm14, ymm1, ymmword ptr [r8]
vaddps ymm15, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0xe0], xmm1
vaddps ymm0, ymm1, ymmword ptr [r8]
vaddps ymm2, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0xf0], xmm1
vaddps ymm3, ymm1, ymmword ptr [r8]
vaddps ymm4, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x100], xmm1
vaddps ymm5, ymm1, ymmword ptr [r8]
vaddps ymm6, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x110], xmm1
vaddps ymm7, ymm1, ymmword ptr [r8]
vaddps ymm8, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x120], xmm1
vaddps ymm9, ymm1, ymmword ptr [r8]
vaddps ymm10, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x130], xmm1
vaddps ymm11, ymm1, ymmword ptr [r8]
vaddps ymm12, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x140], xmm1
vaddps ymm13, ymm1, ymmword ptr [r8]
vaddps ymm14, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x150], xmm1
vaddps ymm15, ymm1, ymmword ptr [r8]
vaddps ymm0, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x160], xmm1
vaddps ymm2, ymm1, ymmword ptr [r8]
vaddps ymm3, ymm1, ymmword ptr [r8]
vmovaps xmmword ptr [r9+0x170], xmm1
vaddps ymm4, ymm1, ymmword ptr [r8]
