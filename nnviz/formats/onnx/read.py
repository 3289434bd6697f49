"""An ONNX file as a model: nnviz's own again, or a foreign one."""

from dataclasses import replace

import numpy as np
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

from nnviz.formats.chain import Foreign, check_chain, fold
from nnviz.formats.guards import check_description, refusing_damage
from nnviz.formats.onnx.file import Outside, read_graph
from nnviz.formats.onnx.recognise import steps_of
from nnviz.formats.onnx.trace import OPERATORS, trace
from nnviz.formats.saved import KEY, Saved, read_description, restore
from nnviz.limits import Limits


@np.errstate(all="ignore")  # test rows overflow some formulas, which then match nothing
def read_onnx(content: bytes, outside: Outside, limits: Limits) -> Saved | Foreign:
    with refusing_damage("ONNX", DecodeError, AttributeError):
        graph = read_graph(content, outside, OPERATORS, limits)
        operations, classes = trace(graph, limits)
        model = Foreign(tuple(steps_of(operations)), classes)
        check_chain(model, limits)
        return _described(model, graph.metadata[KEY], limits) if KEY in graph.metadata else model


def _described(model: Foreign, text: str, limits: Limits) -> Saved:
    """The names come from the description, and every number from the graph that others run."""
    check_description(len(text), limits)
    about, folded = read_description(text), fold(model, None, limits)
    encoded = len(about.numbers) + sum(hot.width for hot in about.one_hots)
    offset, spread = np.zeros(encoded), np.ones(encoded)
    places = slice(None) if about.order is None else list(about.order)
    offset[places], spread[places] = folded.offset, folded.spread
    network = replace(folded.network, origin=about.origin)
    return replace(restore(about, network, offset, spread), is_graph=True)
