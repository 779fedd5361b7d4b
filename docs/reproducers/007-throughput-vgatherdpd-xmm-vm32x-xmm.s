# vgatherdpd xmm, vm32x, xmm (VGATHERDPDrm): throughput 0.33, against 4.02.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: forms of category AVX2GATHER.
# The code is 7 instances in a stream without dependencies.
#
# $ uopscope run -f 007-throughput-vgatherdpd-xmm-vm32x-xmm.s
#     30.99 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 007-throughput-vgatherdpd-xmm-vm32x-xmm.s
#     5.02 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
vmovaps xmm4, xmm2
vgatherdpd xmm3, qword ptr [r8+xmm1*1], xmm4
vmovaps xmm6, xmm2
vgatherdpd xmm5, qword ptr [r8+xmm1*1], xmm6
vmovaps xmm8, xmm2
vgatherdpd xmm7, qword ptr [r8+xmm1*1], xmm8
vmovaps xmm10, xmm2
vgatherdpd xmm9, qword ptr [r8+xmm1*1], xmm10
vmovaps xmm12, xmm2
vgatherdpd xmm11, qword ptr [r8+xmm1*1], xmm12
vmovaps xmm14, xmm2
vgatherdpd xmm13, qword ptr [r8+xmm1*1], xmm14
vmovaps xmm0, xmm2
vgatherdpd xmm15, qword ptr [r8+xmm1*1], xmm0
