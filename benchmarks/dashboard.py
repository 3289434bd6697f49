"""The page's speed targets, in Chromium."""

import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.browser import Visitor
from benchmarks.inputs import table_file
from benchmarks.timing import seconds, targets_heading, within
from tests.serving import chromium, serving, streamlit_command

TRIVIAL = partial(streamlit_command, script=Path(__file__).with_name("trivial_app.py"))
PAGES = ("Inside", "Row", "Compare", "Train", "Evaluate", "Data", "Explore")


def launcher(port):
    return [sys.executable, "-m", "nnviz", "--no-browser", f"--port={port}"]


def clicks():
    targets_heading("A click to painted charts")
    with (
        chromium() as browser,
        tempfile.TemporaryDirectory() as elsewhere,  # away from our config, on Streamlit's defaults
        serving(TRIVIAL, {"STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false"}, elsewhere) as (
            plain,
            _,
        ),
        serving(launcher) as (url, _),
    ):
        trivial = Visitor(browser, plain)
        floor = Visitor(browser, f"{plain}?six=1")
        pairs = [(floor.click("Rerun"), trivial.click("Rerun")[0]) for _ in range(8)]
        bare, reruns = zip(*pairs, strict=True)
        _report("No nnviz: six bare Plotly charts", bare, "a trivial rerun", reruns, 3)
        _clicks("wine", Visitor(browser, url), trivial, 3)
        uploads, reads = [], []
        for _ in range(3):
            visitor = Visitor(browser, f"{url}?hidden=256,64")
            uploads.append(visitor.upload(table_file("digits")))
            reads.append(seconds(partial(pd.read_csv, table_file("digits"))))
        _report("Upload, digits", uploads, "`pandas.read_csv`", reads, 5)
        _clicks("digits", visitor, trivial, 4)


def _clicks(data, visitor, trivial, target):
    actions = {
        "A new seed": ["Redraw"],
        "z or a": ["Before (z)", "After activation (a)"],
        "Another page": PAGES,
    }
    for name, buttons in actions.items():
        turns = list(buttons) * -(-8 // len(buttons))
        pairs = [(visitor.click(button), trivial.click("Rerun")[0]) for button in turns]
        ours, theirs = zip(*pairs, strict=True)
        _report(f"{name}, {data}", ours, "a trivial rerun", theirs, target)


def _report(work, ours, peer, theirs, target):
    times, sizes = zip(*ours, strict=True)
    work = f"{work} (at most {max(sizes) / 1000:.0f} KB)"
    within(work, statistics.median(times), peer, statistics.median(theirs), target)


def cold_start():
    def once(browser, command, query="", fresh=False):
        with tempfile.TemporaryDirectory() as empty:
            env = {"STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false"}
            env |= {"NUMBA_CACHE_DIR": empty} if fresh else {}
            start = time.perf_counter()
            with serving(command, env, empty) as (url, _):
                visitor = Visitor(browser, url + query)
                taken = visitor.first_chart() - start
                visitor.page.close()
                return taken

    starts = {
        "peer": (TRIVIAL, "?chart=1"),
        "`nnviz`": (launcher,),
        "`nnviz`, nothing compiled yet": (launcher, "", True),
        "`streamlit_app.py`": (streamlit_command,),
        "`streamlit_app.py`, nothing compiled yet": (streamlit_command, "", True),
    }
    with chromium() as browser:
        rounds = [{name: once(browser, *how) for name, how in starts.items()} for _ in range(5)]
    times = {name: statistics.median(one[name] for one in rounds) for name in starts}
    peer = times.pop("peer")
    targets_heading("Cold start to the first chart")
    for name, taken in times.items():
        within(name, taken, "one Plotly chart", peer, 1.5)
