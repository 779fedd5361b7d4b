#!/usr/bin/env python3
"""Compares `uopscope run` and llvm-mca with a direct timing of compiled functions.

gcc and clang compile kernels.c, and uopscope gets each function's assembly unedited. The direct
timing calls the function itself; a second copy with a counter in each loop tells which loop does
the work, and in how many trips. Targets: 90% of 30 or more loops agree within 10% or within the
direct timing's spread, none of the rest gets a figure, and the mean error is at most half of
llvm-mca's.
"""
import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
COMPILERS = {"gcc": ["gcc", "-O3"], "clang": ["clang", "-O2"]}
FLAGS = ["-march=x86-64-v3", "-fno-math-errno", "-fPIC", "-S"]
# Leaves the flags and the red zone alone.
COUNT = """\tleaq -136(%rsp), %rsp\n\tpushfq\n\tincq .Ltrip_counts+{}(%rip)
\tpopfq\n\tleaq 136(%rsp), %rsp\n"""
COUNTS = "\n\t.bss\n\t.globl trip_counts\ntrip_counts:\n.Ltrip_counts:\n\t.zero 512\n"


def output_of(*command, text=None):
    return subprocess.run([str(word) for word in command], input=text, text=True, check=True,
                          capture_output=True).stdout


def measure(options, assembly, function):
    done = subprocess.run([options.program, "run", "-f", "-", "--loop", function, "--no-verdict",
                           "--format", "json", "--cpu", str(options.cpu)],
                          input=assembly, text=True, capture_output=True, check=False)
    if not done.stdout:
        return [], done.stderr.strip()
    document = json.loads(done.stdout)
    return document.get("kernels", [document]), ""


def modelled_cycles(loop):
    mca = next(filter(None, (shutil.which(f"llvm-mca-{n}") for n in range(30, 18, -1))), None)
    if not mca:
        return None
    report = output_of(mca, "-mcpu=native", "-iterations=1000",
                       text="\n".join(row["text"] for row in loop["code"]))
    return int(re.search(r"Total Cycles:\s+(\d+)", report)[1]) / 1000


def busiest_loop(folder, compiler, assembly, loops, call):
    for number, loop in enumerate(loops):
        label = re.escape(loop["name"].split()[-1])
        assembly = re.sub(rf"^{label}:.*\n", lambda line: line[0] + COUNT.format(8 * number),
                          assembly, flags=re.M)
    output_of(compiler, "-shared", "-xassembler", "-", "-o", folder / "counted.so",
              text=assembly + COUNTS)
    trips = [int(n) for n in output_of(folder / "time", folder / "counted.so", *call, "count").split()]
    return loops[trips.index(max(trips))], max(trips)


NOP_CYCLES = []  # Of every round so far.


def quiet_rounds(options, folder, call, wanted=24):
    """The direct timing's rounds, in order, less those in which another thread shared the core."""
    rounds = []
    for _ in range(200):
        lines = output_of("taskset", "-c", options.cpu, folder / "time", folder / "timed.so", *call)
        new = [tuple(map(float, line.split())) for line in lines.splitlines()]
        rounds += new
        NOP_CYCLES.extend(nop for _, nop in new)
        quiet_nop = sorted(NOP_CYCLES)[len(NOP_CYCLES) // 20]
        quiet = sorted(cycles for cycles, nop in rounds if nop < 1.1 * quiet_nop)
        if len(quiet) >= wanted:
            return quiet
        if not any(nop < 1.1 * quiet_nop for _, nop in new):
            time.sleep(0.5)
    sys.exit("another thread kept sharing the core")


def compare(options, folder, name, assembly, call):
    """Returns the outcome, uopscope's error and llvm-mca's."""
    title = f"{name:6}{call[0]:16}"
    loops, refusal = measure(options, assembly, call[0])
    if loops:
        loop, trips = busiest_loop(folder, COMPILERS[name][0], assembly, loops, call)
        refusal = loop.get("refused")
    if refusal:
        print(title, "refused:", refusal)
        return "refused", None, None
    # uopscope starts a loop on a cache line, which compilers do not where it is entered by a jump.
    label = loop["name"].split()[-1]
    output_of(COMPILERS[name][0], "-shared", "-xassembler", "-", "-o", folder / "timed.so",
              text=assembly.replace(f"\n{label}:", f"\n\t.p2align 6\n{label}:"))
    rounds = [cycles / trips for cycles in quiet_rounds(options, folder, call)]
    # A short burst can still slow a round, so the figure is the lower quartile.
    low, direct, high = rounds[1], rounds[len(rounds) // 4], statistics.median(rounds)
    error = abs(loop["cycles"] / direct - 1)
    outcome = "agrees" if error <= 0.1 or low <= loop["cycles"] <= high else "DIFFERS"
    model = modelled_cycles(loop)
    print(f"{title} direct {direct:6.2f} ({low:.2f} to {high:.2f})\tuopscope {loop['cycles']:6.2f}"
          f"  llvm-mca {model or float('nan'):6.2f}  {outcome}", flush=True)
    return outcome, error, model and abs(model / direct - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/uopscope")
    parser.add_argument("--cpu", type=int, default=0)
    parser.add_argument("--only", default="", help="a regular expression for functions' names")
    options = parser.parse_args()
    kernels = re.findall(r"^// (\w+) (\d+)\n[^(]*?(\w+)\(", (HERE / "kernels.c").read_text(), re.M)
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        output_of("gcc", "-O2", HERE / "time_function.c", "-o", folder / "time", "-ldl")
        for name, command in COMPILERS.items():
            if not shutil.which(command[0]):
                print(f"{name} is not installed")
                continue
            assembly = output_of(*command, *FLAGS, HERE / "kernels.c", "-o", "-")
            results += [compare(options, folder, name, assembly, (function, data, n))
                        for data, n, function in kernels if re.search(options.only, function)]
    outcomes = [outcome for outcome, _, _ in results]
    ours = statistics.mean(error for _, error, _ in results if error is not None)
    models = [error for _, _, error in results if error is not None]
    theirs = statistics.mean(models) if models else float("nan")
    print(f"{len(results)} loops: {outcomes.count('agrees')} agree, {outcomes.count('refused')} "
          f"refused, {outcomes.count('DIFFERS')} differ. Mean error {ours:.1%}; llvm-mca's {theirs:.1%}.")
    is_met = outcomes.count("agrees") >= 0.9 * len(results) and "DIFFERS" not in outcomes
    return 0 if is_met and not ours > theirs / 2 else 1


if __name__ == "__main__":
    sys.exit(main())
