#!/usr/bin/env python3
"""Checks `memory` and `cores` against their targets, in ten runs of each.

Usage: memory_targets.py L1_CYCLES [PROGRAM [MEMORY_OPTION...]]
L1_CYCLES is the published load-to-use latency of this CPU: 4 for Zen, 5 since Ice Lake.
"""

import json
import os
import resource
import subprocess
import sys
import time

RUNS = 10
MEMORY_SECONDS = 5
MEMORY_MEBIBYTES = 1024
CORES_SECONDS = 1  # On two CPUs.
L1_CYCLES_OFF = 0.1
CAPACITY_OFF = 0.25


def timed_json(*command):
    start = time.monotonic()
    output = subprocess.run([*command, "--format", "json"], stdout=subprocess.PIPE, check=True)
    return json.loads(output.stdout), time.monotonic() - start


def verdict(line, met):
    print(line, "" if met else " MISSED", flush=True)
    return met


def memory_meets_targets(program, l1_cycles, options):
    result, seconds = timed_json(program, "memory", *options)
    levels = result["levels"]
    latency = levels[0]["latency_cycles"] or 0
    shares = [(level["measured_bytes"] or 0) / level["reported_bytes"] for level in levels[:2]]
    beyond = "  ".join(f"{level['name']} {level['latency_cycles']}" for level in levels[1:])
    return verdict(
        f"memory {seconds:.2f} s  L1d {latency:.2f} cycles  {beyond}  "
        f"measured/reported size: L1d {shares[0]:.2f}  L2 {shares[1]:.2f}",
        seconds <= MEMORY_SECONDS
        # Every reported cache, then memory, and no level besides.
        and [level["name"] for level in levels if not level["reported_bytes"]] == ["memory"]
        and abs(latency - l1_cycles) <= L1_CYCLES_OFF
        and all(abs(share - 1) <= CAPACITY_OFF for share in shares),
    )


def cores_meets_target(program):
    pair = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    result, seconds = timed_json(program, "cores", "--cpus", pair)
    return verdict(f"cores {seconds:.3f} s  {result['latency_ns'][0][1]} ns", seconds <= CORES_SECONDS)


def main(l1_cycles, program="build/uopscope", *options):
    met = [memory_meets_targets(program, float(l1_cycles), options) for _ in range(RUNS)]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    met.append(verdict(f"peak memory {peak:.0f} MiB", peak <= MEMORY_MEBIBYTES))
    met += [cores_meets_target(program) for _ in range(RUNS)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
