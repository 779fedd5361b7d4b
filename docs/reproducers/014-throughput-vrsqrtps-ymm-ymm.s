# vrsqrtps ymm, ymm (VRSQRTPSYr): throughput 1, against 0.5.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: forms that the table puts on
# FP1.
# The code is 15 instances in a stream without dependencies.
#
# $ uopscope run -f 014-throughput-vrsqrtps-ymm-ymm.s
#     7.52 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 014-throughput-vrsqrtps-ymm-ymm.s
#     15.02 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
vrsqrtps ymm2, ymm1
vrsqrtps ymm3, ymm1
vrsqrtps ymm4, ymm1
vrsqrtps ymm5, ymm1
vrsqrtps ymm6, ymm1
vrsqrtps ymm7, ymm1
vrsqrtps ymm8, ymm1
vrsqrtps ymm9, ymm1
vrsqrtps ymm10, ymm1
vrsqrtps ymm11, ymm1
vrsqrtps ymm12, ymm1
vrsqrtps ymm13, ymm1
vrsqrtps ymm14, ymm1
vrsqrtps ymm15, ymm1
vrsqrtps ymm0, ymm1
