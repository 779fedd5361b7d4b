"""Headless Chromium, for the report's tests and its benchmark."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1440,1000"""


def on_path(program):
    path = shutil.which(program)
    if path is None:
        raise SystemExit(f"{program} is not on PATH")
    return path


def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = on_path("chromium")
    for flag in FLAGS.split():
        options.add_argument(flag)
    # Chromium will not start as root with its sandbox on.
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(on_path("chromedriver")), options=options)


def prefer_scheme(browser, scheme):
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
