"""A run as strict JSON: plain types only, and null for whatever is not a finite number."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nnviz.finding import Finding
from nnviz.measure.histogram import Histogram
from nnviz.model import initializer_names
from nnviz.probe import Probe
from nnviz.results.binning import layer_histogram
from nnviz.results.notes import data_notes

LAYER_FIGURES = ("mean", "std", "row_std", "zero_share", "saturated_share", "dead_units")
OUTPUT_FIGURES = ("predicted_counts", "mean_confidence", "accuracy", "loss")


def summarise(
    probe: Probe, findings: Sequence[Finding], training: Mapping[str, Any] | None
) -> dict[str, Any]:
    network, data, profile = probe.network, probe.data, probe.profile
    sound = profile.overflow is None
    summary = {
        "data": {
            "name": data.name,
            "rows": data.rows,
            "header": data.header,
            "classes": list(data.classes),
            "notes": data_notes(probe),
            "columns": [dict(vars(column)) for column in data.columns],
        },
        "settings": resolved_settings(probe),
        "network": {
            "origin": network.origin,
            "sizes": list(network.sizes),
            "parameters": network.parameters,
            "classes": list(probe.model.classes),
        },
        "layers": [_layer(probe, index) for index in range(len(network.hidden))],
        "output": {
            **_figures(profile.outputs, OUTPUT_FIGURES, sound),
            "majority_share": profile.outputs.majority_share,
        },
        "findings": strict([vars(finding) for finding in findings]),
    }
    return summary if training is None else {**summary, "training": strict(training)}


def resolved_settings(probe: Probe) -> dict[str, Any]:
    """The settings with each guess named. Given back as keywords, they repeat the run."""
    settings = probe.settings
    inits = set(initializer_names(settings))
    return {
        "label": probe.data.label,
        **dict(settings),
        "scaling": probe.model.preprocessor.scaling,
        "hidden": list(settings.hidden),
        "activation": settings.activation[0]
        if len(settings.activation) == 1
        else list(settings.activation),
        "init": inits.pop() if len(inits) == 1 else settings.init,
        "classes": len(probe.model.classes),
    }


def _layer(probe: Probe, index: int) -> dict[str, Any]:
    stats = probe.profile.layers[index].a
    sound = index < len(probe.profile.sound)
    # Past an overflow even the finite values are accidents, so all count as non-finite.
    nothing = Histogram(np.array([0.0, 1.0]), np.zeros(1, np.int64), 0, 0, stats.buckets.total, 0)
    histogram = layer_histogram(probe, index) if sound else nothing
    return {
        "units": stats.units,
        **_figures(stats, LAYER_FIGURES, sound),
        "histogram": {
            "edges": histogram.edges.tolist(),
            "counts": histogram.counts.tolist(),
            "below": histogram.below,
            "above": histogram.above,
            "non_finite": histogram.non_finite,
        },
    }


def _figures(source: object, names: Sequence[str], sound: bool) -> dict[str, Any]:
    return {name: strict(getattr(source, name)) if sound else None for name in names}


def strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
