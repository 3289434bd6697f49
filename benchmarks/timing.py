"""Timing things side by side, and printing the results as Markdown."""

import os
import statistics
import subprocess
import sys
import time


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(rounds, **contestants):
    """Median seconds of each. They take turns, so that a noisy spell slows them all alike."""
    times = {name: [] for name in contestants}
    for _ in range(rounds + 1):
        for name, work in contestants.items():
            time.sleep(0.2)  # lets the last contestant's threads stop spinning
            times[name].append(seconds(work))
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def process(*arguments):
    """Run Python with these arguments. Give its seconds and its peak memory in MB."""
    # A child's peak starts from its parent's, so a small go-between starts it.
    between = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", between, sys.executable, *map(os.fspath, arguments)]
    taken, kilobytes = subprocess.check_output(command, text=True).split()
    return float(taken), int(kilobytes) / 1000


def ms(taken):
    return f"{taken * 1000:,.0f} ms"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def faster(work, ours, peer, theirs, target):
    ratio = theirs / ours
    verdict = "met" if ratio >= target else "**missed**"
    row(work, ms(ours), f"{peer}, {ms(theirs)}", f"{ratio:.2f}× as fast", f"≥ {target}: {verdict}")


def within(work, ours, peer, theirs, target):
    ratio = ours / theirs
    verdict = "met" if ratio <= target else "**missed**"
    row(work, ms(ours), f"{peer}, {ms(theirs)}", f"{ratio:.2f}× as long", f"≤ {target}: {verdict}")


def targets_heading(title):
    heading(title, "Work", "nnviz", "Against", "Ratio", "Target")
