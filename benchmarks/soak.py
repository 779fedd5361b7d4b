#!/usr/bin/env python3
"""Sweeps under stress, and counts the figures that are wrong without being marked unstable."""

import argparse
import contextlib
import itertools
import json
import os
import signal
import statistics
import subprocess
import threading
import time
from pathlib import Path
from typing import NamedTuple

TARGET = 1 / 2000
CPUS = sorted(os.sched_getaffinity(0))
MEASURED_CPU, OTHER_CPU = CPUS[-1], CPUS[0]


class Figure(NamedTuple):
    cycles: float
    unstable: bool


def figures_of(table):
    """Every latency and throughput, by form, variant and name."""
    figures = {}
    for entry in table["forms"]:
        for case in [entry, *entry.get("variants", [])]:
            owner = (entry["form"], case.get("name", ""))
            for pair in case.get("latency", []):
                name = f"{pair['from']} to {pair['to']}"
                figures[*owner, name] = Figure(pair["cycles"], pair.get("unstable", False))
            throughput = case.get("throughput", {})
            for name in throughput.keys() & {"loop", "unrolled"}:
                figures[*owner, name] = Figure(throughput[name], throughput.get("unstable", False))
    return figures


def differ(a, b, relative):
    return abs(a - b) > max(0.03, relative * min(a, b)) + 1e-9


@contextlib.contextmanager
def running_on(cpu, command):
    load = subprocess.Popen(["taskset", "-c", str(cpu), *command], stdout=subprocess.DEVNULL)
    try:
        yield
    finally:
        load.kill()
        load.wait()


def vector_and_memory_load(cpu):
    # The C library copies and compares with the widest vectors, here far beyond the caches.
    program = "a = bytearray(64 << 20); b = bytearray(a)\nwhile True: b[:] = a; a == b"
    return running_on(cpu, ["python3", "-c", program])


def stop_and_continue(group):
    while True:
        yield 0.02
        os.killpg(group, signal.SIGSTOP)
        yield 0.01
        os.killpg(group, signal.SIGCONT)


def move_between_cpus(group):
    yield 0.5  # The sweep must first pin itself.
    for cpu in itertools.cycle([OTHER_CPU, MEASURED_CPU]):
        yield 0.05
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.getpgid(int(process.name)) == group:
                    os.sched_setaffinity(int(process.name), {cpu})


# By name: what runs beside the sweep, and what is done to it.
STRESSES = {
    "idle": (contextlib.nullcontext, None),
    "other core busy": (lambda: vector_and_memory_load(OTHER_CPU), None),
    "same CPU busy": (lambda: vector_and_memory_load(MEASURED_CPU), None),
    "stopped and continued": (contextlib.nullcontext, stop_and_continue),
    "moved between CPUs": (contextlib.nullcontext, move_between_cpus),
}


def selection_of(program, every):
    """Arguments for every so many forms that this CPU can measure."""
    if every == 1:
        return ["--all"]
    table = subprocess.check_output([program, "measure", "--all", "--no-ports", "--format", "json"])
    return [entry["form"] for entry in json.loads(table)["forms"][::every]]


def disturbed_sweep(program, forms, disturbance):
    command = [program, "measure", *forms, "--no-ports", "--format", "json"]
    sweep = subprocess.Popen([*command, "--cpu", str(MEASURED_CPU)], stdout=subprocess.PIPE,
                             start_new_session=True)

    def disturb():
        with contextlib.suppress(ProcessLookupError):
            for pause in disturbance(sweep.pid):
                time.sleep(pause)
                if sweep.returncode is not None:
                    return

    disturber = threading.Thread(target=disturb if disturbance else None)
    disturber.start()
    output, _ = sweep.communicate()
    disturber.join()
    return figures_of(json.loads(output))


def median_of(figures):
    """Of those that settled, if any did: a guest's idle core may be another guest's busy one."""
    settled = [figure for figure in figures if not figure.unstable]
    return statistics.median(figure.cycles for figure in settled or figures)


def agreement_of_neighbours(sweeps):
    """The share of figures on which one sweep and the next agree within 3%."""
    return statistics.mean(not differ(a[key].cycles, b[key].cycles, 0.03)
                           for a, b in itertools.pairwise(sweeps) for key in a.keys() & b.keys())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=int, default=20, help="under each stress")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth form")
    parser.add_argument("--program", default="build/uopscope")
    parser.add_argument("--list", action="store_true", help="name the wrong figures")
    arguments = parser.parse_args()

    forms = selection_of(arguments.program, arguments.every)
    idle = {}
    for name, (load, disturbance) in STRESSES.items():
        start = time.perf_counter()
        with load():
            sweeps = [disturbed_sweep(arguments.program, forms, disturbance)
                      for _ in range(arguments.sweeps)]
        seconds = (time.perf_counter() - start) / len(sweeps)
        idle = idle or {key: median_of([each[key] for each in sweeps if key in each])
                        for key in sweeps[0]}
        figures = [item for each in sweeps for item in each.items() if item[0] in idle]
        wrong = [(key, figure.cycles) for key, figure in figures
                 if not figure.unstable and differ(figure.cycles, idle[key], 0.05)]
        unstable = sum(figure.unstable for _, figure in figures)
        print(f"{name:22} {seconds:5.1f} s a sweep, {100 * unstable / len(figures):.2f}% unstable, "
              f"{len(wrong) / len(figures) / TARGET:.2f} in 2,000 wrong unmarked, "
              f"{100 * agreement_of_neighbours(sweeps):.2f}% agree with the next sweep", flush=True)
        for key, cycles in wrong if arguments.list else []:
            print(f"    {' '.join(key)}: {cycles}, idle {idle[key]:.3g}")


if __name__ == "__main__":
    main()
