"""A run's figures as text and as tables, for the page, the report and the command alike."""

from typing import TYPE_CHECKING, Any

import numpy as np

from nnviz.basics.wording import count, number, percent
from nnviz.finding import Finding
from nnviz.measure.histogram import Histogram
from nnviz.measure.outputs import regroup_probabilities
from nnviz.probe import INPUT, Probe
from nnviz.results.binning import layer_histogram
from nnviz.settings import widths_text

if TYPE_CHECKING:
    import pandas as pd

    from nnviz.training.history import History

ORIGINS = {
    "drawn": "untrained",
    "edited": "edited by hand",
    "trained": "trained",
    "imported": "imported",
}


def shape_text(probe: Probe) -> str:
    inputs, *hidden, _ = probe.network.sizes
    middle = [widths_text(hidden, " → ").replace("x", " × ")] if hidden else []
    classes = count(len(probe.model.classes), "class", "classes")
    return " → ".join([count(inputs, "input"), *middle, classes])


def status_line(probe: Probe) -> str:
    parts = (
        probe.data.name,
        count(probe.data.rows, "row"),
        shape_text(probe),
        count(probe.network.parameters, "parameter"),
        ORIGINS[probe.network.origin],
    )
    return " · ".join(parts)


def outcome_lines(probe: Probe, history: "History | None") -> list[str]:
    """How often the network is right, never without the baseline to judge that by."""
    outputs = probe.profile.outputs
    if probe.profile.overflow is not None:
        return []
    lines = [f"Mean confidence {number(outputs.mean_confidence)}."]
    if history and history.latest.holdout_accuracy is not None:
        lines.append(
            f"After {count(len(history.epochs), 'epoch')}, on "
            f"{count(history.held_out_rows, 'held-out row')}: "
            f"{percent(history.latest.holdout_accuracy, 1)} right, "
            f"loss {number(history.latest.holdout_loss)}."
        )
    if outputs.labelled:
        rows = (
            "Untrained, so by luck" if probe.network.origin == "drawn" else "On all labelled rows"
        )
        lines.append(
            f"{rows}: {percent(outputs.accuracy, 1)} right, loss {number(outputs.loss)}. "
            f"Always naming the commonest class gives {percent(outputs.majority_share, 1)}."
        )
    return lines


def fix_text(finding: Finding) -> str:
    changes = ", ".join(f"{name}={value}" for name, value in (finding.fix or {}).items())
    return changes and f"Tried, and it works: {changes}."


def layer_rows(probe: Probe) -> list[dict[str, str]]:
    """The key figures of each hidden layer before any overflow."""
    return [
        {
            "layer": str(index + 1),
            "units": f"{stats.a.units:,}",
            "activation": probe.network.layers[index].activation.name,
            "mean": number(stats.a.mean),
            "std": number(stats.a.std),
            "std within a unit": number(stats.a.row_std),
            "zero": percent(stats.a.zero_share),
            "saturated": percent(stats.a.saturated_share),
            "dead units": f"{stats.a.dead_units:,}",
        }
        for index, stats in enumerate(probe.profile.sound)
    ]


def class_rows(probe: Probe) -> list[dict[str, str]]:
    if probe.profile.overflow is not None:
        return []
    outputs = probe.profile.outputs
    return [
        {
            "class": name,
            "predicted": f"{outputs.predicted_counts[index]:,}",
            **({"true": f"{outputs.label_counts[index]:,}"} if outputs.labelled else {}),
            "mean probability": number(outputs.probability_sums[index] / outputs.rows),
        }
        for index, name in enumerate(probe.model.classes)
    ]


def overview_histograms(probe: Probe) -> dict[str, Histogram]:
    """The input, z and a of each layer, each class's probability, and the confidence."""
    found = {"input": layer_histogram(probe, INPUT)}
    for layer in range(len(probe.profile.sound)):
        found[f"layer {layer + 1} z"] = layer_histogram(probe, layer, "z")
        found[f"layer {layer + 1} a"] = layer_histogram(probe, layer, "a")
    if probe.profile.overflow is None:
        outputs = probe.profile.outputs
        names = [*(f"probability of {name}" for name in probe.model.classes), "confidence"]
        fine = np.vstack([outputs.probability_counts, outputs.confidence_counts])
        edges, counts = regroup_probabilities(fine)
        found |= {name: Histogram(edges, counts[i], 0, 0, 0, 0) for i, name in enumerate(names)}
    return found


def counts_table(histograms: dict[str, Histogram]) -> "pd.DataFrame":
    """A row for each bin. The rows with an empty edge count the values beyond the others."""
    import pandas as pd

    rows: list[tuple[Any, ...]] = []
    for name, histogram in histograms.items():
        edges = [np.nan, *histogram.edges, np.nan]
        counts = [histogram.below, *histogram.counts, histogram.above]
        rows += [(name, *bin_) for bin_ in zip(edges[:-1], edges[1:], counts, strict=True)]
    return pd.DataFrame(rows, columns=["histogram", "from", "to", "count"])
