# setb r8 (SETCCr): throughput 1, against 0.5.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: forms that the table puts on
# ALU03.
# The code is 13 instances in a stream without dependencies.
#
# $ uopscope run -f 011-throughput-setb-r8.s
#     6.53 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 011-throughput-setb-r8.s
#     13.01 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
setb r8b
setb r9b
setb r10b
setb r11b
setb r14b
setb r12b
setb sil
setb dil
setb bl
setb dl
setb cl
setb r13b
setb bpl
