#!/usr/bin/env python3
"""Times `uopscope run` with its verdict. Targets: 0.3 s for 20 instructions, 2 s for 1,000."""
import argparse
import random
import statistics
import subprocess
import sys
import time

PATTERNS = [
    "add {r}, {s}", "imul {r}, {s}", "xor {r}, {s}", "shl {r}, 3", "lea {r}, [{s}+8]",
    "mov {r}, [rsi+{o}]", "mov [rdi+{o}], {r}", "popcnt {r}, {s}", "cmovz {r}, {s}",
    "vaddps ymm{v}, ymm{w}, ymm15", "vmulps ymm{v}, ymm{w}, [rsi+{o}]", "vpaddd ymm{v}, ymm{w}, ymm14",
    "vpshufb ymm{v}, ymm{w}, ymm14", "vfmadd231ps ymm{v}, ymm{w}, ymm15", "vmovups [rdi+{o}], ymm{v}",
    "vpsadbw ymm{v}, ymm{w}, ymm14", "vpand ymm{v}, ymm{w}, ymm14", "sub {r}, {s}", "ror {r}, 7",
    "vpermq ymm{v}, ymm{w}, 27",
]
REGISTERS = ["rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11"]


def code_of(count):
    chance = random.Random(1)
    return "\n".join(PATTERNS[i % len(PATTERNS)].format(
        r=chance.choice(REGISTERS), s=chance.choice(REGISTERS), v=chance.randrange(12),
        w=chance.randrange(12), o=32 * chance.randrange(32)) for i in range(count))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/uopscope")
    parser.add_argument("--cpu", type=int, default=0)
    options = parser.parse_args()
    is_met = True
    for count, flags, target in ((20, [], 0.3), (1000, [], 2.0), (20, ["--no-verdict"], 0.3)):
        seconds = []
        for _ in range(7):
            start = time.perf_counter()
            subprocess.run([options.program, "run", "-f", "-", "--cpu", str(options.cpu), *flags],
                           input=code_of(count), text=True, capture_output=True, check=True)
            seconds.append(time.perf_counter() - start)
        median = statistics.median(seconds)
        print(f"{count} instructions {' '.join(flags)}: median {median:.3f} s, "
              f"{min(seconds):.3f} to {max(seconds):.3f}; target {target} s")
        is_met = is_met and median <= target
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
