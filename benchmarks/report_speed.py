#!/usr/bin/python3
"""Times a browser on the report of three CPUs. Usage: report_speed.py [PROGRAM]

The tables are made up, with figures as varied as measured ones: a model's repeat so often that
they would flatter the page. It needs the packages of the "browser" group in scripts/packages.txt.
"""

import json
import pathlib
import random
import statistics
import subprocess
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent / "tests/browser"))
from browser import open_browser  # noqa: E402

TARGET_OPEN_MS = 1000
TARGET_FILTER_MS = 100
SEARCHES = ["v", "vp", "vpadd", "vpaddd zmm", "*add*pd", ""]
OPENED = "document.body.offsetHeight; return performance.getEntriesByType('navigation')[0].duration"
FILTERED = """
    const start = performance.now(), search = document.querySelector("input");
    search.value = arguments[0];
    search.dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    return performance.now() - start;"""


def made_up_table(uarch, forms):
    draw = random.Random(uarch)

    def near(*figures):
        return draw.choice(figures) * draw.uniform(0.99, 1.01)

    def entry(form):
        pairs = [{"from": source, "to": "op1", "cycles": near(1, 3, 4, 11), "spread": near(0, 0.02)}
                 for source in ["op1", "op2", "op3", "mask"]]
        throughput = {"loop": near(0.5, 1, 2), "unrolled": near(0.5, 1, 2)}
        return {"form": form, "latency": pairs, "throughput": throughput, "ports": "1*p01"}

    return {"format_version": 1, "uarch": uarch, "source": {"kind": "measured"},
            "forms": [entry(form) for form in forms]}


def write_page(program, folder):
    listing = subprocess.check_output([program, "list", "--format", "json"])
    forms = [form["form"] for form in json.loads(listing)["forms"]]
    tables = [folder / f"{uarch}.json" for uarch in ["skylake-x", "zen4", "zen5"]]
    for table in tables:
        table.write_text(json.dumps(made_up_table(table.stem, forms)))
    subprocess.run([program, "report", *tables, "-o", folder / "page.html"], check=True)
    print(f"{len(forms)} forms on each of three CPUs")
    return folder / "page.html"


def main(program="build/uopscope"):
    with tempfile.TemporaryDirectory() as folder, open_browser() as browser:
        page = write_page(program, pathlib.Path(folder))
        openings, filterings = [], []
        for _ in range(5):
            browser.get("about:blank")
            browser.get(f"{page.as_uri()}#/forms")
            openings.append(browser.execute_script(OPENED))
            filterings.append(max(browser.execute_script(FILTERED, text) for text in SEARCHES))
    opening, filtering = statistics.median(openings), statistics.median(filterings)
    print(f"opens in {opening:.0f} ms (target {TARGET_OPEN_MS})")
    print(f"the slowest search takes {filtering:.0f} ms (target {TARGET_FILTER_MS})")
    return opening > TARGET_OPEN_MS or filtering > TARGET_FILTER_MS


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
