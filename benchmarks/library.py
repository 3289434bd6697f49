"""The library's speed targets, each against its peers."""

import statistics
from functools import partial
from itertools import count

import numpy as np
import pandas as pd

import nnviz
from benchmarks import peers
from benchmarks.inputs import table_file
from benchmarks.timing import (
    faster,
    heading,
    ms,
    process,
    row,
    seconds,
    side_by_side,
    targets_heading,
    within,
)


def passes():
    random, seeds = np.random.default_rng(0), count()

    def numbers(rows, columns, classes):
        values = random.standard_normal((rows, columns), np.float32)
        return nnviz.load(values, label=random.integers(classes, size=rows))

    def summary(data, **settings):
        return nnviz.run(data, seed=next(seeds), **settings).summary()

    digits = nnviz.load(table_file("digits"))
    targets_heading("A run with its summary and findings")
    for name, data, hidden, activation, lead in (
        ("Digits, 784-256-64-10, sigmoid", digits, (256, 64), "sigmoid", 2),
        ("Digits, 784-256-64-10, ReLU", digits, (256, 64), "relu", 2),
        ("30,000 rows, 1000-512-128-20, ReLU", numbers(30_000, 1000, 20), (512, 128), "relu", 2),
        ("200,000 rows, 20-128×6-5, ReLU", numbers(200_000, 20, 5), (128,) * 6, "relu", 3),
    ):
        run = nnviz.run(data, hidden=hidden)
        x, sizes = run.inputs(), run.network.sizes
        times = side_by_side(
            9,
            nnviz=partial(summary, data, hidden=hidden, activation=activation),
            PyTorch=peers.pytorch_pass(x, sizes, activation),
            onnxruntime=peers.onnxruntime_pass(x, sizes, activation),
            products=peers.bare_products(x, sizes),
        )
        peer = min("PyTorch", "onnxruntime", key=times.get)
        faster(name, times["nnviz"], peer, times[peer], lead)
        if lead == 2:
            within("The same", times["nnviz"], "the matrix products alone", times["products"], 2)
    times = side_by_side(
        15,
        diagnosed=lambda: nnviz.run(digits, hidden="256,64").findings,
        plain=lambda: nnviz.run(digits, hidden="256,64").profile,
    )
    within("Digits with diagnosis", times["diagnosed"], "without", times["plain"], 1.15)


def training():
    digits = nnviz.load(table_file("digits"))
    train = partial(nnviz.train, digits, hidden=(256, 64), batch_size=128)
    run = train(epochs=5)
    x, y = run.inputs()[~run.held_out], run.labels[~run.held_out]
    same = x, y, run.network.sizes, 5, 128
    contestants = {
        "nnviz": partial(train, epochs=5),
        "scikit-learn": partial(peers.scikit_learn_training, *same),
        "fused PyTorch": partial(peers.pytorch_training, *same),
    }
    times = side_by_side(5, **contestants)
    targets_heading("Training")
    for peer in "scikit-learn", "fused PyTorch":
        faster("Digits, 256-64, 5 epochs of batch 128", times["nnviz"], peer, times[peer], 2)
    best = max(score.holdout_accuracy for score in train(epochs=30).history.epochs)
    print(
        f"\nHeld-out accuracy: {run.history.latest.holdout_accuracy:.1%} after 5 epochs, and "
        f"{best:.1%} at best within 30. Wine, on the defaults, trains in "
        f"{ms(seconds(lambda: nnviz.train('wine')))}."
    )


def reading():
    heading("Reading a file", "File", "nnviz.load", "pandas.read_csv", "Ratio", "Peak MB, each")
    for name in "digits", "a million rows", "10,000 columns":
        path = table_file(name)
        times = side_by_side(5, ours=partial(nnviz.load, path), theirs=partial(pd.read_csv, path))
        peaks = [
            process("-c", f"import sys, {call.split('.')[0]}; {call}(sys.argv[1])", path)[1]
            for call in ("nnviz.load", "pandas.read_csv")
        ]
        ratio = f"{times['theirs'] / times['ours']:.2f}× as fast"
        row(name, ms(times["ours"]), ms(times["theirs"]), ratio, "{:,.0f}, {:,.0f}".format(*peaks))


def growth():
    targets_heading("Ten times the rows")
    one, ten = table_file("digits"), table_file("digits × 10")
    times = side_by_side(3, one=partial(nnviz.load, one), ten=partial(nnviz.load, ten))
    within("Loading 420,000 digits", times["ten"], "42,000", times["one"], 11)
    small, large = nnviz.load(one), nnviz.load(ten)
    times = side_by_side(
        5,
        one=lambda: nnviz.run(small, hidden="256,64").summary(),
        ten=lambda: nnviz.run(large, hidden="256,64").summary(),
    )
    within("Running them", times["ten"], "42,000", times["one"], 11)
    peaks = [process("-m", "nnviz", "run", path, "--hidden=256,64")[1] for path in (one, ten)]
    print(
        "\n`nnviz run` peaks at {:,.0f} MB and {:,.0f} MB, ".format(*peaks)
        + f"for files of {one.stat().st_size / 1e6:.0f} MB and {ten.stat().st_size / 1e6:.0f} MB."
    )


def starting():
    commands = {
        "import pandas": ("-c", "import pandas"),
        "import nnviz": ("-c", "import nnviz"),
        "nnviz --help": ("-m", "nnviz", "--help"),
    }
    rounds = [{name: process(*words)[0] for name, words in commands.items()} for _ in range(9)]
    times = {name: statistics.median(one[name] for one in rounds) for name in commands}
    targets_heading("Starting Python")
    for name in "import nnviz", "nnviz --help":
        within(f"`{name}`", times[name], "`import pandas`", times["import pandas"], 1.5)
