"""What the benchmarks that compare measured tables share."""

import json
import subprocess
import time
from typing import NamedTuple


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


def timed(command):
    """Its wall time in seconds, and its output."""
    start = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - start, output


def sweep(program, *options):
    seconds, output = timed([program, "measure", "--all", "--format", "json", *options])
    return seconds, json.loads(output)
