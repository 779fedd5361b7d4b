# lock add m64, r64 (ADD64mr): throughput 0.67, against 7.52.
# Table: zen3:llvm. Reference: zen3:host. The finding covers 1 form: llvm-mca does not model the
# LOCK prefix.
# The code is 24 instances in a stream without dependencies.
#
# $ uopscope run -f 016-throughput-lock-add-m64-r64.s
#     179.79 cycles per iteration measured on AMD EPYC
# $ llvm-mca-22 -mcpu=znver3 -iterations=300 016-throughput-lock-add-m64-r64.s
#     16.03 cycles per iteration simulated by LLVM 22.1.8
.intel_syntax noprefix
lock add qword ptr [r8], r9
lock add qword ptr [r8+0x8], r9
lock add qword ptr [r8+0x10], r9
lock add qword ptr [r8+0x18], r9
lock add qword ptr [r8+0x20], r9
lock add qword ptr [r8+0x28], r9
lock add qword ptr [r8+0x30], r9
lock add qword ptr [r8+0x38], r9
lock add qword ptr [r8+0x40], r9
lock add qword ptr [r8+0x48], r9
lock add qword ptr [r8+0x50], r9
lock add qword ptr [r8+0x58], r9
lock add qword ptr [r8+0x60], r9
lock add qword ptr [r8+0x68], r9
lock add qword ptr [r8+0x70], r9
lock add qword ptr [r8+0x78], r9
lock add qword ptr [r8+0x80], r9
lock add qword ptr [r8+0x88], r9
lock add qword ptr [r8+0x90], r9
lock add qword ptr [r8+0x98], r9
lock add qword ptr [r8+0xa0], r9
lock add qword ptr [r8+0xa8], r9
lock add qword ptr [r8+0xb0], r9
lock add qword ptr [r8+0xb8], r9
