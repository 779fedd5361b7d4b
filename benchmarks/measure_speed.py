#!/usr/bin/env python3
"""Times `measure`, beside cult if its binary is given, and checks that two sweeps agree."""

import argparse
import os
import random
import statistics

from table_figures import differ, figures_of, sweep, timed


def share(part, whole):
    return f"{100 * part / whole:.2f}% ({part} of {whole})"


def report_agreement(first, second):
    a, b = figures_of(first), figures_of(second)
    common = a.keys() & b.keys()
    agreeing = sum(not differ(a[key].cycles, b[key].cycles, 0.03) for key in common)
    print(f"  figures within 3% or 0.03 cycles: {share(agreeing, len(common))}; target 99.5%")
    print(f"  figures marked unstable: {share(sum(f.unstable for f in a.values()), len(a))}")


def report_ports(first, second):
    ports = {entry["form"]: entry.get("ports") for entry in second["forms"]}
    same = sum(entry.get("ports") == ports.get(entry["form"]) for entry in first["forms"])
    print(f"  forms with the same ports: {share(same, len(first['forms']))}; target 99%")
    decoded = [e for e in first["forms"] if not e.get("ports_note", "").startswith("microcoded")]
    known = sum("ports" in entry for entry in decoded)
    print(f"  forms with ports, of those not microcoded: {share(known, len(decoded))}; target 90%")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cult", nargs="?", help="the path of asmjit's cult")
    parser.add_argument("--program", default="build/uopscope")
    arguments = parser.parse_args()
    # One core for each, as the targets ask.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    cult_seconds = None
    if arguments.cult:
        cult_seconds, _ = timed([arguments.cult, "--estimate", "--quiet"])
        print(f"cult --estimate: {cult_seconds:.1f} s")
    for options, cult_target, form_target in (["--no-ports"], 10, 50), ([], 3, 300):
        (seconds, first), (_, second) = (sweep(arguments.program, *options) for _ in range(2))
        print(f"measure --all {' '.join(options)}: {len(first['forms'])} forms in {seconds:.1f} s")
        if cult_seconds:
            print(f"  {cult_seconds / seconds:.1f} times as fast as cult; target {cult_target}")
        report_agreement(first, second)
        if not options:
            report_ports(first, second)
        forms = random.Random(1).sample([entry["form"] for entry in first["forms"]], 100)
        times = [1000 * timed([arguments.program, "measure", form, *options])[0] for form in forms]
        print(f"  one form, start to exit: median {statistics.median(times):.0f} ms, "
              f"worst {max(times):.0f} ms; target {form_target} ms")


if __name__ == "__main__":
    main()
