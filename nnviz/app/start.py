"""The first lines of every rerun, which keep the browser and the server from waiting in turn."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

import streamlit as st

from nnviz.limits import Limits

_first_rerun = threading.Lock()


def start(limits: Limits, file: Path | None = None) -> None:
    st.set_page_config("nnviz", "📊", "wide", initial_sidebar_state=290)
    st.html(_head(), unsafe_allow_javascript=True)
    with _starting_up():
        from nnviz.app.main import main

        main(limits, file)


@cache
def _head() -> str:
    """The page's style, and an early request for Plotly: 5 MB that would wait for a chart."""
    style = (files("nnviz.app") / "page.css").read_text("utf-8")
    scripts = Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js")
    imports = "".join(f'import("./static/js/{script.name}");' for script in scripts)
    return f'<span id="head"></span><style>{style}</style><script>{imports}</script>'


@contextmanager
def _starting_up() -> Iterator[None]:
    """A process's first rerun is all imports. They make no garbage, and must not starve the
    thread that is sending the browser its scripts."""
    if not _first_rerun.acquire(blocking=False):
        yield
        return
    interval = sys.getswitchinterval()
    gc.disable()
    sys.setswitchinterval(interval / 10)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.freeze()
        gc.enable()
