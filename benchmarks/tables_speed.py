#!/usr/bin/env python3
"""Times show, compare, validate and import against their targets. Usage: tables_speed.py [PROGRAM]

The XML is generated: the catalogue's forms with made-up figures, in the layout of uops.info's
instructions.xml, for as many microarchitectures as fill 150 MB. Times are CPU seconds, the best of
three, and include llvm-mca's.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

XML_BYTES = 150_000_000
XML_MEMORY_BYTES = 1_000_000_000
ARCHITECTURES = "SKX CLX CNL ICL TGL RKL ADL-P EMR ZEN4 ZEN5 SPR GNR ICX CPX HSW BDW SKL KBL CFL".split()


def latency_xml(operands):
    for source, start in enumerate(operands, 1):
        for target, end in enumerate(operands, 1):
            if not (start["read"] and end["written"]) or start["kind"][0] in "i1":
                continue
            names = ["cycles"]
            if start["kind"][0] == "m" and start["kind"] != "mm":
                names = ["cycles_addr", "cycles_addr_index", "cycles_mem"]
            figures = " ".join(f'{name}="7" {name}_is_upper_bound="1"' for name in names)
            yield f'          <latency {figures} start_op="{source}" target_op="{target}"/>\n'


def instruction_xml(form, architectures):
    operands = "".join(
        f'      <operand idx="{i}" name="REG{i}" type="reg" suppressed="{int(each["implicit"])}">'
        f'{each["kind"].upper()}</operand>\n'
        for i, each in enumerate(form["operands"], 1)
    )
    result = (
        '        <measurement TP_loop="1.00" TP_ports="1.00" TP_unrolled="1.00" ports="1*p23+1*p5" '
        'uops="2" uops_MITE="1" uops_MS="0" uops_retire_slots="1">\n'
        + "".join(latency_xml(form["operands"]))
        + "        </measurement>\n"
    )
    name = quoteattr(form["form"])
    return (
        f'    <instruction string={name} iform={name} url={name} summary="Does something useful">\n'
        + operands
        + "".join(f'      <architecture name="{a}">\n{result}      </architecture>\n' for a in architectures)
        + "    </instruction>\n"
    )


def write_xml(program, path):
    forms = json.loads(subprocess.check_output([program, "list", "--format", "json"]))["forms"]
    for count in range(1, len(ARCHITECTURES) + 1):
        if sum(len(instruction_xml(form, ARCHITECTURES[:count])) for form in forms) >= XML_BYTES:
            break
    with open(path, "w") as file:
        file.write('<root date="2025-01-01">\n  <extension name="ALL">\n')
        file.writelines(instruction_xml(form, ARCHITECTURES[:count]) for form in forms)
        file.write("  </extension>\n</root>\n")


def cost(command):
    """CPU seconds and peak bytes."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 4):
        sys.exit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def meets(program, words, target_seconds, target_bytes=None):
    seconds, peak = min(cost([program, *words]) for _ in range(3))
    met = seconds <= target_seconds and peak <= (target_bytes or peak)
    title = " ".join(Path(word).name for word in words)
    print(f"{title:<58}{seconds:6.3f} s of {target_seconds:<4}{peak / 1e6:5.0f} MB{'' if met else '  MISSED'}")
    return met


def main(program="build/uopscope"):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        results = [meets(program, ["show", "vpsadbw zmm, zmm, zmm"], 0.1)]
        for output in ("text", "json", "csv"):
            for words in ("compare skx zen4", "validate zen4:llvm", "validate zen4:llvm --against skx:llvm"):
                results.append(meets(program, [*words.split(), "--format", output], 0.5))
        if shutil.which("llvm-mca-22"):
            results.append(meets(program, ["import", "llvm:znver4"], 10))
        xml = Path(folder) / "instructions.xml"
        write_xml(program, xml)
        print(f"The XML has {xml.stat().st_size / 1e6:.0f} MB.")
        results.append(meets(program, ["import", str(xml)], 5, XML_MEMORY_BYTES))
        results.append(meets(program, ["compare", "skx", "zen4"], 0.5))
        results.append(meets(program, ["validate", "zen4:llvm", "--against", "zen4"], 0.5))
        results.append(meets(program, ["show", "vpsadbw zmm, zmm, zmm"], 0.5))
    return 0 if all(results) else "a target was missed"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
