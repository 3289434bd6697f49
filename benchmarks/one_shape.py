"""Time each feature of the library on one table, in a process of its own, and print JSON."""

import json
import re
import sys
import time
from pathlib import Path

import nnviz
from nnviz.comparison import sweep
from nnviz.evaluation import evaluate
from nnviz.inside.follow import follow
from nnviz.limits import local_limits
from nnviz.sharing.bundle import Bundle, pack
from nnviz.sharing.store import Store


def measure(source, hidden, folder):
    taken = {}

    def timed(name, work):
        start = time.perf_counter()
        result = work()
        taken[name] = 1000 * (time.perf_counter() - start)
        return result

    data = timed("load", lambda: nnviz.load(source))
    timed("first run and summary", lambda: nnviz.run(data, hidden=hidden).summary())
    run = nnviz.run(data, hidden=hidden, seed=1)
    timed("another seed", lambda: run.profile)
    timed("diagnosis", lambda: run.diagnosis)
    faulty = nnviz.run(data, hidden=hidden, gain=30)
    timed("a faulty run, with its fixes", faulty.summary)
    timed("probabilities", run.probabilities)
    timed("one row", lambda: follow(run.network, run.inputs(slice(7, 8))))
    timed("compare all scalings", lambda: sweep(run, "scaling"))
    trained = timed("train, 1 epoch", lambda: nnviz.train(data, hidden=hidden, epochs=1))
    timed("evaluate", lambda: evaluate(trained).confusion)
    timed("export ONNX", lambda: trained.save(folder / "model.onnx"))
    timed("import it and run", lambda: nnviz.run(data, model=folder / "model.onnx").profile)
    timed("report", run.report_html)
    store = Store(str(folder / "shares"), local_limits())
    timed("share the file", lambda: store.put(pack(Bundle({}, source.name, source.read_bytes()))))
    return taken


if __name__ == "__main__":
    source, hidden, folder = sys.argv[1:]
    measure(Path(nnviz.__file__).parent / "data/samples/iris.csv", "4", Path(folder))  # imports
    figures = measure(Path(source), hidden, Path(folder))
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps({**figures, "peak memory, MB": int(peak[1]) / 1000}))
