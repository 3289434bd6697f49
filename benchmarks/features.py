"""Every feature on every shape of input: through Python, the command and the page."""

import json
import subprocess
import sys

import psutil

from benchmarks.browser import Visitor
from benchmarks.dashboard import launcher
from benchmarks.inputs import FOLDER, HIDDEN, table_file
from benchmarks.timing import heading, process, row
from tests.serving import chromium, serving

# In this order, each is on show when its turn comes.
CLICKS = {
    "new seed": "Redraw",
    "split by class": "Split by class",
    "gradients": "Gradients and weights",
    "rows' probabilities": "Each row's probabilities",
    "Inside": "Inside",
    "Row": "Row",
    "another row": "Random",
    "Compare": "Compare",
    "all activations": "All activations",
    "Data": "Data",
    "Train": "Train",
    "train, 1 epoch": "Start",
    "Evaluate": "Evaluate",
    "Model": "Model",
    "Share": "Share",
    "share with my data": "Share with my data",
}


def _print(title, by_shape):
    heading(title, "", *by_shape)
    for feature in next(iter(by_shape.values())):
        row(feature, *(f"{figures[feature]:,.0f}" for figures in by_shape.values()))


def in_python():
    def measure(shape):
        command = [sys.executable, "-m", "benchmarks.one_shape", table_file(shape), HIDDEN[shape]]
        return json.loads(subprocess.check_output([*command, FOLDER]))

    _print("Python, ms", {shape: measure(shape) for shape in HIDDEN})


def by_command():
    def measure(shape):
        source, hidden = table_file(shape), f"--hidden={HIDDEN[shape]}"
        commands = {
            "run": ("run", source, hidden, "--json"),
            "run --predictions": ("run", source, hidden, "--predictions", FOLDER / "rows.csv"),
            "run --report": ("run", source, hidden, "--report", FOLDER / "run.html"),
            "train, 1 epoch, --save": ("train", source, hidden, "--epochs=1", "--save", model),
            "run --model": ("run", source, "--model", model),
        }
        taken = {name: process("-m", "nnviz", *words) for name, words in commands.items()}
        figures = {name: 1000 * seconds for name, (seconds, _) in taken.items()}
        return {**figures, "peak memory, MB": max(peak for _, peak in taken.values())}

    model = FOLDER / "model.onnx"
    _print("The command, start-up included, ms", {shape: measure(shape) for shape in HIDDEN})


def on_the_page():
    def measure(browser, shape):
        with serving(launcher, {"NNVIZ_SHARE_STORE": str(FOLDER / "shares")}) as (url, server):
            visitor = Visitor(browser, f"{url}?hidden={HIDDEN[shape]}&epochs=1&speed=full")
            taken = {"upload": visitor.upload(table_file(shape))}
            for feature, button in CLICKS.items():
                taken[feature] = visitor.click(button)
            visitor.page.close()
            return {
                **{feature: 1000 * seconds for feature, (seconds, _) in taken.items()},
                "most sent by one, KB": max(size for _, size in taken.values()) / 1000,
                "server's memory after, MB": psutil.Process(server.pid).memory_info().rss / 1e6,
            }

    with chromium() as browser:
        _print("The page, click to paint, ms", {shape: measure(browser, shape) for shape in HIDDEN})
