"""Sort one flat set of keywords into the options for the data and those for the network."""

from collections.abc import Mapping
from typing import Any

from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.data.options import ReadOptions
from nnviz.limits import Limits


def load_with(
    source: Any, keywords: Mapping[str, Any], limits: Limits
) -> tuple[Dataset, dict[str, Any]]:
    """The data, read as the keywords say, and the keywords that are left."""
    reading = {name: value for name, value in keywords.items() if name in ReadOptions.model_fields}
    rest = {name: value for name, value in keywords.items() if name not in reading}
    return load(source, limits=limits, **reading), rest
