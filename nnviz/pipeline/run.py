"""Pass a table through a network and measure every layer."""

from typing import Any

from nnviz.limits import Limits, local_limits
from nnviz.model import draw_model
from nnviz.pipeline.keywords import load_with
from nnviz.pipeline.result import Run
from nnviz.settings import Settings


def run(source: Any, *, model: Any = None, limits: Limits | None = None, **keywords: Any) -> Run:
    """Run `source`, which is anything `load` takes, through a drawn network or a `model`."""
    limits = limits or local_limits()
    if model is not None:
        from nnviz.pipeline.imported import run_imported

        return run_imported(source, model, keywords, limits)
    data, given = load_with(source, keywords, limits)
    settings = Settings.create(given)
    return Run(data, settings, draw_model(data, settings, limits), limits)
