#!/usr/bin/env python3
"""Fails if a source file includes a header from a folder that it must not depend on."""

import pathlib
import re
import sys

# cli -> bench -> {jit, analysis} -> instr_db -> support
RANK = {"support": 0, "instr_db": 1, "jit": 2, "analysis": 2, "bench": 3, "cli": 4}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^/">]+)/')


def faults(root):
    for folder, rank in RANK.items():
        for path in sorted((root / folder).rglob("*")):
            if path.suffix not in (".cpp", ".h"):
                continue
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                match = INCLUDE.match(line)
                target = match[1] if match else folder
                if target in ("..", "tests") or (target != folder and RANK.get(target, -1) >= rank):
                    yield f"{path.relative_to(root)}:{number}: {folder}/ must not include {target}/"


if __name__ == "__main__":
    sys.exit("\n".join(faults(pathlib.Path(__file__).resolve().parent.parent)) or None)
