#!/usr/bin/env python3
"""Times `classify` on 10,000 kernels, and on ten times as many. Usage: classify_speed.py [PROGRAM]"""

import random
import resource
import subprocess
import sys
import tempfile

TARGET_SECONDS = 0.2  # For 10,000 kernels.
EVENTS = ["cycles", "instructions", "branches", "branch-misses", "loads", "l1-misses", "llc-misses"]
LARGEST = [10**10, 2 * 10**10, 10**9, 10**8, 10**10, 10**8, 10**7]


def kernels(count):
    draw = random.Random(1)
    return [[draw.randint(most // 100, most) for most in LARGEST] for _ in range(count)]


def as_table(rows):
    lines = [",".join([f"kernel {i}", *map(str, row)]) for i, row in enumerate(rows)]
    return "\n".join([",".join(["name", *EVENTS]), *lines])


def as_perf_text(rows):
    return "".join(
        f" Performance counter stats for './kernel {i}':\n\n"
        + "".join(f"{count:>18,}      {event}\n" for count, event in zip(row, EVENTS))
        + "\n       1.424528639 seconds time elapsed\n\n"
        for i, row in enumerate(rows)
    )


def cpu_seconds(command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(program="build/uopscope"):
    met = True
    for count in (10_000, 100_000):
        for layout in (as_table, as_perf_text):
            with tempfile.NamedTemporaryFile("w") as file:
                file.write(layout(kernels(count)))
                file.flush()
                for output in ("text", "json", "csv"):
                    command = [program, "classify", file.name, "--uarch", "zen4", "--format", output]
                    seconds = min(cpu_seconds(command) for _ in range(3))
                    print(f"{count:>7} kernels  {layout.__name__:<13} {output:<5} {seconds:.3f} s")
                    met = met and seconds <= TARGET_SECONDS * count / 10_000
    return 0 if met else f"slower than {TARGET_SECONDS} s for each 10,000 kernels"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
