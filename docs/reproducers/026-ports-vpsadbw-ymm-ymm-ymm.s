# vpsadbw ymm, ymm, ymm (VPSADBWYrr): ports 2*FP0123, against 1*FP03.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: 2*FP0123 in place of 1*FP03.
# The code is 14 instances in a stream with 1 for every 2 of `vpmaddubsw xmm, xmm, xmm`. For each
# such group the table implies 1 cycles, and the reference 1.5.
#
# $ uopscope run -f 026-ports-vpsadbw-ymm-ymm-ymm.s
#     21.05 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 026-ports-vpsadbw-ymm-ymm-ymm.s
#     14.02 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
vpmaddubsw xmm3, xmm1, xmm2
vpsadbw ymm4, ymm1, ymm2
vpmaddubsw xmm5, xmm1, xmm2
vpmaddubsw xmm6, xmm1, xmm2
vpsadbw ymm7, ymm1, ymm2
vpmaddubsw xmm8, xmm1, xmm2
vpmaddubsw xmm9, xmm1, xmm2
vpsadbw ymm10, ymm1, ymm2
vpmaddubsw xmm11, xmm1, xmm2
vpmaddubsw xmm12, xmm1, xmm2
vpsadbw ymm13, ymm1, ymm2
vpmaddubsw xmm14, xmm1, xmm2
vpmaddubsw xmm15, xmm1, xmm2
vpsadbw ymm0, ymm1, ymm2
vpmaddubsw xmm3, xmm1, xmm2
vpmaddubsw xmm4, xmm1, xmm2
vpsadbw ymm5, ymm1, ymm2
vpmaddubsw xmm6, xmm1, xmm2
vpmaddubsw xmm7, xmm1, xmm2
vpsadbw ymm8, ymm1, ymm2
vpmaddubsw xmm9, xmm1, xmm2
vpmaddubsw xmm10, xmm1, xmm2
vpsadbw ymm11, ymm1, ymm2
vpmaddubsw xmm12, xmm1, xmm2
vpmaddubsw xmm13, xmm1, xmm2
vpsadbw ymm14, ymm1, ymm2
vpmaddubsw xmm15, xmm1, xmm2
vpmaddubsw xmm0, xmm1, xmm2
vpsadbw ymm3, ymm1, ymm2
vpmaddubsw xmm4, xmm1, xmm2
vpmaddubsw xmm5, xmm1, xmm2
vpsadbw ymm6, ymm1, ymm2
vpmaddubsw xmm7, xmm1, xmm2
vpmaddubsw xmm8, xmm1, xmm2
vpsadbw ymm9, ymm1, ymm2
vpmaddubsw xmm10, xmm1, xmm2
vpmaddubsw xmm11, xmm1, xmm2
vpsadbw ymm12, ymm1, ymm2
vpmaddubsw xmm13, xmm1, xmm2
vpmaddubsw xmm14, xmm1, xmm2
vpsadbw ymm15, ymm1, ymm2
vpmaddubsw xmm0, xmm1, xmm2
