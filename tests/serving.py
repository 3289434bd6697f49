"""A real server and a real browser, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
IDLE = """() =>
    document.querySelector('[data-testid=stApp]')?.dataset.testScriptState == 'notRunning'
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
        .every(chart => chart.querySelector('.main-svg'))"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def streamlit_command(port, script=ROOT / "streamlit_app.py"):
    flags = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"]
    return [sys.executable, "-m", "streamlit", "run", str(script), *flags]


@contextmanager
def serving(command=streamlit_command, env=None, cwd=ROOT, log=subprocess.DEVNULL):
    """Start `command(port)`, wait until it is healthy, and give its address and process."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    process = subprocess.Popen(
        command(port), cwd=cwd, env={**os.environ, **(env or {})}, stdout=log, stderr=log
    )
    try:
        deadline = time.monotonic() + 90
        while not _healthy(url):
            assert process.poll() is None, "the server stopped"
            assert time.monotonic() < deadline, "the server did not start"
            time.sleep(0.02)
        yield url, process
    finally:
        process.kill()
        process.wait()


def _healthy(url):
    try:
        with urllib.request.urlopen(f"{url}/_stcore/health", timeout=2):
            return True
    except OSError:
        return False


def chromium_path():
    return next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        yield browser
        browser.close()


def settle(page):
    """Wait until a rerun is over and its charts are painted."""
    page.wait_for_selector(".st-key-top")
    for _ in range(2):  # a click takes a moment to start its rerun
        page.wait_for_timeout(200)
        page.wait_for_function(IDLE)
