#!/usr/bin/env python3
"""Checks `uopscope run`'s verdict on snippets whose bottleneck follows from how they are built.

Target: 95% get the right verdict in every one of five runs. The cycles given for some are Zen 3's,
and are checked only there. The mixed cases balance two limits on a core six slots wide.
"""
import argparse
import json
import subprocess
import sys

SPARE = ["rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13"]


def each(pattern, count):
    """Copies of an instruction with different destinations: {r} and {e} are general-purpose
    registers of 64 and 32 bits, {v} is a number, and {o} an offset."""
    def narrow(name):
        return name + "d" if name[1].isdigit() else "e" + name[1:]
    return "; ".join(pattern.format(r=SPARE[i % 10], e=narrow(SPARE[i % 10]), v=i % 12, o=32 * i)
                     for i in range(count))


def fillers(count):
    """One slot each and no port. NOPs would not do: Zen 4 fuses them in pairs."""
    return each("mov r14, r15", count)


def counted(body, step=8):
    return f"top: {body}; add rdi, {step}; cmp rdi, rsi; jne top"


LCG = "imul rax, rbx; add rax, rcx"
XORSHIFT = "; ".join(f"mov rdx, rax; {shift}; xor rax, rdx"
                     for shift in ("shl rdx, 13", "shr rdx, 7", "shl rdx, 17"))
LARGE = ["--working-set", "256M"]
RANDOM = ["--fill", "random"]

# By kind: the code, then its options, or its cycles on Zen 3.
CASES = {
    "dependency": [
        ("add rax, rbx; add rbx, rax", 2.0),
        ("shl rbx, 2; mov rdi, rbx", 1.0),
        ("mov rax, [rax]", 4.0),
        ("movss xmm1, [rsi]; mulss xmm1, [rdi]; addss xmm0, xmm1", 3.0),
        (LCG, 4.0),
        (XORSHIFT, 6.0),
        ("imul rax, rax; imul rax, rax; imul rbx, rbx", 6.0),
        ("adc rax, rbx; adc rcx, rbx; adc rdx, rbx",),
        ("cmp rax, rbx; cmovb rax, rcx",),
        ("crc32 rax, rbx; xor rax, rcx",),
        ("mul rbx; add rax, rdx",),
        ("vfmadd231ps ymm0, ymm1, ymm2; vfmadd231ps ymm3, ymm1, ymm2", 4.0),
        ("vmulpd ymm0, ymm0, ymm1; vaddpd ymm0, ymm0, ymm2",),
        ("vpshufb ymm0, ymm0, ymm1; vpaddb ymm0, ymm0, ymm2; vpxor ymm0, ymm0, ymm3",),
        ("vpermps ymm0, ymm1, ymm0",),
        ("divsd xmm0, xmm1",),
        ("aesenc xmm0, xmm1",),
        ("vmovq xmm0, rax; vmovq rax, xmm0",),
        ("mov rbx, [rax+8]; mov rax, [rbx+16]",),
        ("movzx eax, byte ptr [rdi+rax]",),
        ("vmovaps xmm0, [rdi]; vaddps xmm0, xmm0, xmm1; vmovaps [rdi], xmm0",),
        (counted("addsd xmm0, [rdi]"),),
        ("top: add rax, [rdi+8]; mov rdi, [rdi]; test rdi, rdi; jnz top",),
    ],
    "ports": [
        (each("vpsadbw ymm{v}, ymm14, ymm15", 8), 4.0),
        (each("imul {r}, rsi, 7", 6), 6.0),
        (each("crc32 {r}, rsi", 8),),
        (each("add {r}, rsi", 10),),
        (each("rorx {r}, rsi, 5", 8),),
        (each("cmovz {r}, rsi", 8),),
        (each("pdep {r}, rsi, rdi", 6),),
        (each("vmulps ymm{v}, ymm14, ymm15", 8),),
        (each("vaddpd ymm{v}, ymm14, ymm15", 8),),
        (each("vfmadd231ps ymm{v}, ymm14, ymm15", 12),),
        (each("vpshufb ymm{v}, ymm14, ymm15", 8),),
        (each("vpaddd ymm{v}, ymm14, ymm15", 12),),
        (each("vpmulld ymm{v}, ymm14, ymm15", 8),),
        (each("vpsllw ymm{v}, ymm14, 3", 8),),
        (each("vdivps ymm{v}, ymm14, ymm15", 4),),
        (each("vsqrtpd ymm{v}, ymm14", 4),),
        (each("mov {r}, [rsi+{o}]", 9),),
        (each("vmovups ymm{v}, [rsi+{o}]", 8),),
        (each("vmovups [rsi+{o}], ymm14", 6),),
        (counted(each("imul {r}, r14, 3", 5)),),
        (counted(each("vmovups ymm{v}, [rdi+{o}]", 8), 256),),
    ],
    "front-end": [
        (each("nop", 24), 4.0),
        (each("nop dword ptr [rax]", 36),),
        (each("xor {e}, {e}", 12),),
        (each("vpxor xmm{v}, xmm{v}, xmm{v}", 12),),
        (each("vmovaps ymm{v}, ymm15", 12),),
        (f"add rax, rbx; {fillers(17)}",),
        (f"imul rax, rbx; {fillers(35)}",),
        (f"vaddps ymm0, ymm1, ymm2; mov rax, [rsi]; {fillers(22)}",),
        (f"{each('add {r}, rsi', 4)}; {each('vpaddd ymm{v}, ymm14, ymm15', 4)}; {fillers(10)}",),
        (counted(fillers(22)),),
        ("jmp a; .p2align 4; a: jmp b; .p2align 4; b: jmp c; .p2align 4; c: nop",),
    ],
    "memory": [
        ("mov rax, [rax]", LARGE),
        ("mov rax, [rax]", ["--working-set", "8M"]),
        ("mov rax, [rax]", ["--working-set", "256K"]),
        ("mov rax, [rax]; mov rbx, [rbx]", LARGE),
        ("add rax, [rdi]; add rdi, 64", LARGE),
        (counted("vpaddd ymm0, ymm0, [rdi]; vpaddd ymm1, ymm1, [rdi+32]", 64), LARGE),
        (counted("mov [rdi], rax", 64), LARGE),
        (counted("add rax, [rdi]", 4096),),
    ],
    "branch": [
        (f"{LCG}; test rax, rax; js skip; inc rdx; skip:",),
        (f"{XORSHIFT}; test al, 1; jz skip; inc rcx; skip:",),
        ("crc32 eax, ebx; test al, 1; jnz skip; nop; skip:",),
        (f"top: {LCG}; bt rax, 40; jc skip; inc rdx; skip: dec rsi; jnz top",),
        (counted("test byte ptr [rdi], 1; jz skip; inc rax; skip: nop", 1), RANDOM),
        (counted("mov eax, [rdi]; test eax, eax; js skip; add rdx, rax; skip: nop", 4), RANDOM),
    ],
    "mixed": [
        (f"imul rax, rbx; {fillers(17)}",),
        ("imul rax, rsi; imul rbx, rsi; imul rcx, rsi",),
        (f"{each('vmulps ymm{v}, ymm14, ymm15', 8)}; {fillers(16)}",),
    ],
}


def check(options, kind, code, extra=()):
    """Returns what was wrong in each run that was."""
    zen3_cycles, flags = (extra, []) if isinstance(extra, float) else (None, list(extra))
    faults = []
    for _ in range(options.runs):
        done = subprocess.run([options.program, "run", code, "--format", "json", "--cpu",
                               str(options.cpu), *flags], text=True, capture_output=True, check=False)
        if done.returncode != 0:
            faults.append(done.stderr.strip())
            continue
        result = json.loads(done.stdout)
        is_off = zen3_cycles and result["uarch"] == "zen3" and abs(result["cycles"] / zen3_cycles - 1) > 0.03
        if is_off or result["bottleneck"]["kind"] != kind:
            limits = result["bottleneck"]["limits"]
            faults.append(f"{result['cycles']:.2f} {result['bottleneck']['kind']}: " + "; ".join(
                f"{limit['what']} {limit['cycles']:.2f} {limit.get('evidence', '')}" for limit in limits))
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/uopscope")
    parser.add_argument("--cpu", type=int, default=0)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--kinds", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    right = total = 0
    for kind in options.kinds:
        for case in CASES[kind]:
            faults = check(options, kind, *case)
            total += 1
            right += not faults
            if faults:
                print(f"{kind}: {case[0][:70]}\n    wrong {len(faults)} of {options.runs} times: "
                      f"{faults[0]}", flush=True)
    print(f"{right} of {total} snippets were right {options.runs} times in a row.")
    return 0 if right >= 0.95 * total else 1


if __name__ == "__main__":
    sys.exit(main())
