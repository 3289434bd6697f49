"""nnviz's own model format: safetensors, with a JSON description under the metadata key nnviz."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict

from nnviz.data.encoding import OneHot
from nnviz.data.preprocess import Preprocessor
from nnviz.data.scaling import SCALERS
from nnviz.errors import InputError
from nnviz.formats.chain import activation_called, structure
from nnviz.formats.guards import Array, check_finite, check_width, refusing_damage
from nnviz.formats.split import Split
from nnviz.formats.tensors import read_safetensors
from nnviz.limits import Limits, local_limits
from nnviz.model import Model
from nnviz.net.heads import HEADS
from nnviz.net.network import Layer, Network, Origin
from nnviz.net.norms import Norm
from nnviz.settings import Settings

FORMAT_VERSION = 1
KEY = "nnviz"
_NORM_PARTS = ("gain", "shift", "mean", "variance")


@dataclass(frozen=True, eq=False)
class Saved:
    """A model that knows its own columns, preprocessing and classes."""

    model: Model
    settings: Settings
    split: Split | None = None
    is_graph: bool = False  # it came as ONNX, where the scaling is part of the model


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _Layer(_Record):
    activation: str
    alpha: float | None
    norm: Literal["layer", "batch"] | None
    epsilon: float | None


class Description(_Record):
    """Everything but the weights and the scaler's figures."""

    format_version: int
    origin: Origin
    label: str | None
    classes: tuple[str, ...]
    numbers: tuple[str, ...]
    fill: tuple[float, ...]
    one_hots: tuple[OneHot, ...]
    order: tuple[int, ...] | None
    inputs: tuple[str, ...]  # for other programs: what each input of the first layer is
    scaling: str
    layers: tuple[_Layer, ...]
    output: str
    settings: dict[str, str]
    split: Split | None = None


def to_bytes(model: Model, settings: Settings, split: Split | None = None) -> bytes:
    tensors = {name: np.ascontiguousarray(values) for name, values in tensors_of(model)}
    return safetensors.numpy.save(tensors, {KEY: describe(model, settings, split)})


def from_bytes(content: bytes, limits: Limits | None = None) -> tuple[Model, Settings]:
    """The model and settings that `to_bytes` was given."""
    limits = limits or local_limits()
    tensors, metadata = read_safetensors(content, limits)
    if KEY not in metadata:
        raise InputError("This safetensors file was not saved by nnviz. Import it as a model.")
    saved = from_tensors(tensors, metadata[KEY], limits)
    return saved.model, saved.settings


def tensors_of(model: Model) -> Iterator[tuple[str, Array]]:
    yield "scaler.offset", model.preprocessor.offset
    yield "scaler.spread", model.preprocessor.spread
    for index, layer in enumerate(model.network.layers):
        yield f"layers.{index}.weights", layer.weights
        yield f"layers.{index}.biases", layer.biases
        for part in _NORM_PARTS:
            if (values := getattr(layer.norm, part, None)) is not None:
                yield f"layers.{index}.{part}", values


def describe(model: Model, settings: Settings, split: Split | None) -> str:
    network, preprocessor = model.network, model.preprocessor
    layers = tuple(
        _Layer(
            activation=layer.activation.name,
            alpha=layer.activation.alpha,
            norm=layer.norm.kind if layer.norm else None,
            epsilon=layer.norm.epsilon if layer.norm else None,
        )
        for layer in network.layers
    )
    return Description(
        format_version=FORMAT_VERSION,
        origin=network.origin,
        label=model.label,
        classes=model.classes,
        numbers=preprocessor.numbers,
        fill=tuple(preprocessor.fill.tolist()),
        one_hots=preprocessor.one_hots,
        order=preprocessor.order,
        inputs=preprocessor.names,
        scaling=preprocessor.scaling,
        layers=layers,
        output=network.head.name,
        settings=settings.as_text(),
        split=split,
    ).model_dump_json()


def read_description(text: str) -> Description:
    version = json.loads(text)["format_version"]
    if version != FORMAT_VERSION:
        raise InputError(
            f"The model was saved in format version {str(version)[:20]}, and this nnviz reads "
            f"version {FORMAT_VERSION}. Upgrade nnviz."
        )
    return Description.model_validate_json(text)


def from_tensors(tensors: Mapping[str, Array], text: str, limits: Limits) -> Saved:
    for name, values in tensors.items():
        check_finite(values, name)
    with refusing_damage("model"):
        about = read_description(text)
        layers = tuple(_layer(tensors, index, layer) for index, layer in enumerate(about.layers))
        network = Network(layers, HEADS[about.output], about.origin)
        check_width(max(network.sizes), limits)
        return restore(about, network, tensors["scaler.offset"], tensors["scaler.spread"])


def restore(about: Description, network: Network, offset: Array, spread: Array) -> Saved:
    """Put a model together, having checked that its parts belong to one another."""
    preprocessor = Preprocessor(
        about.numbers,
        np.array(about.fill, np.float64),
        about.one_hots,
        about.scaling,
        offset.astype(np.float64),
        spread.astype(np.float64),
        about.order,
    )
    encoded = len(about.numbers) + sum(hot.width for hot in about.one_hots)
    columns = [*about.numbers, *(hot.column for hot in about.one_hots)]
    sizes, last = network.sizes, network.layers[-1]
    _require(
        offset.shape == spread.shape == (encoded,),
        bool(spread.all()),
        len(about.fill) == len(about.numbers),
        len(set(columns)) == len(columns),
        all(0 <= place < encoded for place in about.order or ()),
        about.scaling in SCALERS,
        sizes[0] == preprocessor.width and min(sizes) > 0,
        all(layer.weights.shape == sizes[i : i + 2] for i, layer in enumerate(network.layers)),
        last.activation.name == "linear",
        len(set(about.classes)) == len(about.classes) == max(last.units, 2),
        last.units > 1 or network.head.name == "sigmoid",
    )
    settings = Settings().patch({**about.settings, **structure(network)})
    return Saved(Model(network, preprocessor, about.classes, about.label), settings, about.split)


def _layer(tensors: Mapping[str, Array], index: int, about: _Layer) -> Layer:
    weights, biases = (tensors[f"layers.{index}.{part}"] for part in ("weights", "biases"))
    _require(biases.ndim == 1)
    norm = None
    if about.norm:
        parts = _NORM_PARTS if about.norm == "batch" else _NORM_PARTS[:2]
        found = {part: tensors[f"layers.{index}.{part}"] for part in parts}
        _require(*(values.shape in (biases.shape, (1, len(biases))) for values in found.values()))
        norm = Norm(about.norm, **found, epsilon=about.epsilon or 0.0)
    activation = activation_called(about.activation, about.alpha)
    return Layer(np.asarray(weights, np.float32), np.asarray(biases, np.float32), activation, norm)


def _require(*conditions: bool) -> None:
    if not all(conditions):
        raise ValueError("The parts of the model disagree.")
