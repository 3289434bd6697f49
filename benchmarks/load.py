"""Can one server hold a class? Run with `python -m benchmarks.load [PART ...]`.

Each part starts streamlit_app.py on loopback, with a host's limits, and drives it over its
websocket. Times are from a change to the end of the rerun, and leave out the browser's painting.
"""

import argparse
import random
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain

import numpy as np
import psutil

from benchmarks.inputs import TABLES
from nnviz.data.samples import SAMPLES as SHIPPED
from tests.driving import Visitor
from tests.serving import serving

CLASS = 30
UPLOADERS = 10
PAUSE = 3.0  # between one visitor's changes
MB = 1_000_000
SAMPLES = ("wine", "iris", "penguins", "spiral", "digits")
CHANGES = {
    "scaling": ("none", "minmax", "minmax-global", "standard", "robust"),
    "activation": ("relu", "tanh", "sigmoid", "gelu"),
    "init": ("auto", "he", "glorot", "normal"),
    "hidden": ("64,32", "128,64", "32x3", "16"),
    "seed": range(1000),
}


def a_class(options):
    """Thirty visitors, each changing a setting every three seconds, against one alone."""
    with warm_server() as (url, process):
        # The lone visitor makes the same kind of changes, on every sample, but never the same ones.
        lone = [s for n in range(10) for s in browse(url, CLASS + n, changes=8, pause=0.1)]
        changes = max(round(options.seconds / PAUSE), 1)
        began, cpu = time.monotonic(), cpu_seconds(process)
        crowd = list(chain(*together(CLASS, lambda n: browse(url, n, changes, PAUSE))))
        cores = (cpu_seconds(process) - cpu) / (time.monotonic() - began)
    alone, busy = (np.percentile([s.seconds for s in each], [50, 95]) for each in (lone, crowd))
    errors = sum(not screen.served for screen in crowd)
    print(f"  alone: median {alone[0] * 1000:.0f} ms, 95th percentile {alone[1] * 1000:.0f} ms")
    print(f"  {CLASS} visitors: median {busy[0] * 1000:.0f} ms, 95th {busy[1] * 1000:.0f} ms")
    print(f"  {busy[1] / alone[1]:.1f} times as long (at most 4), using {cores:.2f} cores")
    print(f"  {errors} errors in {len(crowd)} changes")
    return busy[1] <= 4 * alone[1] and not errors


def one_link(options):
    """Thirty visitors open one heavy link at once, and should share one computation."""
    with warm_server() as (url, process):

        def cost(visitors, seed):
            cpu = cpu_seconds(process)
            link = {
                "data": "digits",
                "hidden": "1024x3",
                "page": "compare",
                "compare": "activation",
            }
            screens = together(visitors, lambda _: visit(url, **link, seed=seed))
            return cpu_seconds(process) - cpu, screens

        (one, _), (first, screens), (again, _) = cost(1, 1), cost(CLASS, 2), cost(CLASS, 2)
    computations = (first - again) / (one - again / CLASS)
    print(f"  processor time: {one:.1f} s for one, {first:.1f} s for {CLASS}, {again:.1f} s again")
    print(f"  so about {computations:.1f} computations; all served in {slowest(screens):.1f} s")
    return computations < 2 and all(screen.served for screen in screens)


def uploads(options):
    """Ten visitors upload the 42,000-row digits file together, and stay."""
    content = TABLES["digits"]()

    def upload(number):
        visitors[number].open()
        began = time.perf_counter()
        screen = visitors[number].upload(f"digits-{number}.csv", content)
        screen.seconds = time.perf_counter() - began
        return screen

    with warm_server() as (url, process), watching(process, 0.02) as memory, ExitStack() as stay:
        visitors = [stay.enter_context(Visitor(url)) for _ in range(UPLOADERS)]
        screens = together(UPLOADERS, upload)
    served = sum(screen.served and "digits-" in screen.status for screen in screens)
    told = sum("no room" in screen.alerts for screen in screens)
    print(f"  {len(content) / MB:.0f} MB each: {served} served, {told} told to wait")
    print(
        f"  the last in {slowest(screens):.1f} s; peak memory {max(memory):,.0f} MB (under 2,000)"
    )
    return served + told == UPLOADERS and max(memory) < 2_000


def soak(options):
    """Visitors come, upload a file or browse the samples, and go."""
    content, end = SHIPPED["digits"].content(), time.monotonic() + options.soak_seconds

    def come_and_go(place):
        screens = []
        while time.monotonic() < end:
            number = place * 100_000 + len(screens)
            file = content if place % 2 else None
            screens += [each.served for each in browse(url, number, 4, PAUSE, file)]
        return screens

    # A small cache fills early, so that what grows afterwards is a leak.
    with (
        warm_server({"NNVIZ_MAX_CACHE_MB": "50"}) as (url, process),
        watching(process, 1) as memory,
    ):
        served = list(chain(*together(10, come_and_go)))
    fifths = [statistics.median(part) for part in np.array_split(memory, 5)]
    growth = fifths[-1] / fifths[2] - 1
    print(f"  memory in each fifth: {', '.join(f'{each:,.0f}' for each in fifths)} MB")
    print(f"  {growth:+.1%} from the middle to the end (under 5%)")
    print(f"  {served.count(False)} errors in {len(served):,} changes")
    return growth < 0.05 and all(served)


def browse(url, number, changes, pause, file=None):
    """Open a sample or upload a file, then change one setting at a time, on a steady beat."""
    chance = random.Random(number)
    time.sleep(chance.uniform(0, pause))
    with Visitor(url) as visitor:
        visitor.open(data=SAMPLES[number % len(SAMPLES)])
        if file:
            visitor.upload("mine.csv.gz", file)
        screens, began = [], time.monotonic()
        for step in range(1, changes + 1):
            time.sleep(max(began + step * pause - time.monotonic(), 0))
            name = chance.choice(list(CHANGES))
            others = [value for value in CHANGES[name] if str(value) != visitor.query.get(name)]
            screens.append(visitor.change(**{name: chance.choice(others)}))
        return screens


def visit(url, **query):
    with Visitor(url) as visitor:
        return visitor.open(**query)


def together(visitors, behave):
    with ThreadPoolExecutor(visitors) as pool:
        return list(pool.map(behave, range(visitors)))


def slowest(screens):
    return max(screen.seconds for screen in screens)


@contextmanager
def warm_server(env=None):
    with serving(env=env) as (url, process):
        for sample in SAMPLES:
            visit(url, data=sample, activation="gelu", seed=10**6)
        yield url, psutil.Process(process.pid)


@contextmanager
def watching(process, interval):
    """A list that fills with the server's resident memory, in MB."""
    readings, done = [], threading.Event()

    def watch():
        while not done.wait(interval):
            readings.append(process.memory_info().rss / MB)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield readings
    finally:
        done.set()
        watcher.join()


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


PARTS = {"class": a_class, "link": one_link, "uploads": uploads, "soak": soak}


def under_load():
    """Every part, at full length."""
    print("\n### Under load\n")
    _run(PARTS, argparse.Namespace(seconds=60, soak_seconds=600))


def _run(names, options):
    met = []
    for name in names:
        print(f"{name}: {PARTS[name].__doc__}", flush=True)
        met.append(PARTS[name](options))
        print("  met" if met[-1] else "  MISSED", flush=True)
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (all)")
    parser.add_argument("--seconds", type=float, default=60, help="of the class (60)")
    parser.add_argument("--soak-seconds", type=float, default=600, help="of the soak (600)")
    options = parser.parse_args()
    if unknown := set(options.parts).difference(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    sys.exit(not _run(options.parts or PARTS, options))


if __name__ == "__main__":
    main()
