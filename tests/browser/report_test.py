#!/usr/bin/python3
"""Uses the HTML report in headless Chromium. Usage: report_test.py [PROGRAM]"""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

from browser import open_browser, prefer_scheme
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

PROGRAM = sys.argv.pop(1) if len(sys.argv) > 1 else "build/uopscope"
MARKUP = "</script><img src=x><!-- & 'x' \"y\""
VIEWS = ["summary", "forms", "compare", "validation", "ports", "memory", "cores"]


def entry(form, latency, throughput, **more):
    pair = {"from": "op2", "to": "op1", "cycles": latency, "spread": 0.02}
    return {"form": form, "latency": [pair], "throughput": {"loop": throughput}, **more}


def document(uarch, kind, **contents):
    source = {"kind": kind, "credit": MARKUP}
    return json.dumps({"format_version": 1, "uarch": uarch, "source": source, **contents})


def write_inputs(folder):
    """Two made-up tables, results of `cores` for a small and a large machine, and of `memory`."""
    odd = entry(MARKUP, 1, 1, ports_note=MARKUP, about={"url": "javascript:void(0)", "note": MARKUP})
    forms = [entry("add r64, r64", 1, 0.25), entry("vpsadbw ymm, ymm, ymm", 3, 0.5), odd]
    port_map = [{"port": "ALU0", "runs": ["add"]}, {"port": "ALU1", "runs": ["add", MARKUP]}]
    mine = forms + [entry("imul r64, r64", 3, 1, ports="1*ALU1")]
    theirs = forms + [entry("imul r64, r64", 12, 1)]
    (folder / "mine.json").write_text(document("zen3", "measured", forms=mine, port_map=port_map))
    (folder / "theirs.json").write_text(document("zen3", "model", forms=theirs))
    for uarch, count in [("zen3", 4), ("zen4", 64)]:
        cpus = list(range(count))
        matrix = [[None if a == b else 20 + 60 * (a // 2 != b // 2) for a in cpus] for b in cpus]
        system = folder / "uopscope/results" / uarch / "system"
        system.mkdir(parents=True)
        (system / "cores.json").write_text(
            document(uarch, "measured", cpus=cpus, latency_ns=matrix, groups=[], messages=1,
                     repeats=1, contention=[], not_run=[]))
    level = {"name": "L1d", "bandwidth": [], "parallelism": [{"chains": 1, "cycles_per_load": 4}]}
    curve = [{"bytes": 4096 << step, "cycles": 4 + step, "tlb_cycles": 0} for step in range(3)]
    (folder / "uopscope/results/zen3/system/memory.json").write_text(
        document("zen3", "measured", cpu=0, core_ghz=3, huge_page_share=1, vector_bytes=32,
                 levels=[level], curve=curve, forwarding=[], crossing=[]))


class ReportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        write_inputs(cls.folder)
        cls.write_report("small", cls.folder / "mine.json", cls.folder / "theirs.json")
        cls.write_report("shipped", "skx", "zen4")
        cls.write_report("empty", cls.folder / "theirs.json", "--form", "nop")
        cls.browser = cls.enterClassContext(open_browser())

    @classmethod
    def write_report(cls, name, *arguments):
        subprocess.run([PROGRAM, "report", *arguments, "-o", cls.folder / f"{name}.html"],
                       env={**os.environ, "XDG_DATA_HOME": str(cls.folder)}, check=True)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def visit(self, view, report="small"):
        self.browser.get("about:blank")
        self.browser.get(f"{(self.folder / report).as_uri()}.html#/{view}")

    def find(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def rows(self):
        return self.texts("tbody td:first-child")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def wait_for(self, condition):
        WebDriverWait(self.browser, 30, poll_frequency=0.05).until(lambda _: condition())

    def test_every_view_shows_and_keeps_text_as_text(self):
        for report in ["small", "shipped", "empty"]:
            for view in VIEWS:
                self.visit(view, report)
                self.assertTrue(self.find("main h1, main table"), (report, view))
                self.assertFalse(self.find("img"))
                self.assertNotRegex(self.texts("main")[0], "undefined|NaN|null|object Object")
        self.visit("forms?q=script")
        self.assertEqual(self.rows(), [MARKUP])
        self.find("tbody a")[0].click()
        self.wait_for(lambda: self.texts("h1") == [MARKUP])
        self.assertIn(MARKUP, self.texts("dd"))
        self.assertFalse(self.find("img, .command, a[href^=javascript]"))

    def test_a_form_is_found_from_the_keyboard(self):
        self.visit("summary")
        self.press("/", "IMUL (R64", Keys.ARROW_DOWN, Keys.ENTER)
        self.wait_for(lambda: self.texts("h1") == ["imul r64, r64"])
        self.assertEqual(self.texts(".card.measured .bars > span"),
                         ["op2 → op1", "3.00 ±0.02", "ALU1", "1.00"])
        self.assertEqual(self.texts(".command"), ["uopscope measure --explain 'imul r64, r64'"])
        self.browser.back()
        self.wait_for(lambda: self.rows() == ["imul r64, r64"])
        self.press("5")
        self.wait_for(lambda: self.texts("h1") == ["Ports"])
        self.assertEqual(len(self.find(".diagram .runs")), 3)

    def test_filters_and_order_are_in_the_link(self):
        self.visit("forms")
        Select(self.find("[aria-label=Category]")[0]).select_by_value("BINARY")
        for _ in range(2):
            self.find("thead button")[2].click()
        self.browser.refresh()
        self.assertEqual(self.rows(), ["imul r64, r64", "add r64, r64"])
        self.visit("forms?isa=AVX2&q=v*bw")
        self.assertEqual(self.rows(), ["vpsadbw ymm, ymm, ymm"])

    def test_a_long_table_grows_as_it_scrolls(self):
        self.visit("forms", "shipped")
        shown = len(self.rows())
        self.browser.execute_script("scrollTo(0, document.body.scrollHeight)")
        self.wait_for(lambda: len(self.rows()) > shown)

    def test_a_figure_of_another_kind_is_marked(self):
        self.visit("forms?q=vpsadbw+zmm,+zmm", "shipped")
        self.assertEqual(self.texts("thead .badge"), ["model", "measured"])
        self.assertEqual(len(self.find("tbody .mark.published")), 1)

    def test_the_largest_difference_comes_first_either_way_round(self):
        self.visit("compare?figure=latency")
        self.assertEqual(self.texts("tbody td")[:4], ["imul r64, r64", "3 / 12", "1 / 1", "4.0×"])
        self.assertEqual(len(self.find(".spot")), 3)
        self.visit("compare?a=theirs.json&b=mine.json")
        self.assertEqual(self.texts("tbody td")[1], "12 / 3")

    def test_a_finding_opens_to_its_forms(self):
        self.visit("validation")
        self.find("summary")[0].click()
        self.wait_for(lambda: self.texts("details a") == ["imul r64, r64"])

    def test_heat_maps_and_curves(self):
        self.visit("cores")
        self.assertEqual(self.texts(".heat td")[:4], ["", "20", "80", "80"])
        self.visit("cores", "shipped")
        self.assertEqual(len(self.find("canvas")), 1)
        self.visit("memory")
        self.assertEqual(len(self.find("svg circle")), 3 + 1)

    def test_the_theme_follows_the_system_and_the_button(self):
        def is_dark():
            script = "return getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128"
            return self.browser.execute_script(script)

        for scheme in ["dark", "light"]:
            prefer_scheme(self.browser, scheme)
            self.visit("summary")
            self.assertEqual(is_dark(), scheme == "dark")
            self.find("#theme")[0].click()
            self.assertEqual(is_dark(), scheme != "dark")


if __name__ == "__main__":
    unittest.main()
