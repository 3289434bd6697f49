"""A PyTorch state_dict, which holds each layer's numbers but not their order or the activations."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from nnviz.errors import InputError
from nnviz.formats.chain import Dense, Foreign, Step
from nnviz.formats.guards import SMALLER, Array, listed
from nnviz.formats.options import ImportOptions
from nnviz.net.norms import Norm
from nnviz.settings import MOST_LAYERS

Modules = dict[str, Dense | Norm]

_MOST_TRIES = 10_000


def read_state_dict(tensors: Mapping[str, Array], options: ImportOptions) -> Foreign:
    parts: dict[str, dict[str, Array]] = defaultdict(dict)
    for key, values in tensors.items():
        name, _, part = key.rpartition(".")
        parts[name][part] = values
    if len(parts) > 2 * MOST_LAYERS + 2:
        raise InputError(f"The model is too large: it has {len(parts):,} layers. {SMALLER}.")
    modules = {name: _module(name, parts[name]) for name in sorted(parts, key=_natural)}
    order = options.layer_order or _only_order(modules)
    if sorted(order) != sorted(modules):
        raise InputError(f"layer_order must name each of these once: {listed(modules, 20)}.")
    notes = [
        f"The layers are taken in the order {listed(order, 20)}. A state_dict does not show what "
        "else forward() does, so confirm against your own predictions, or export ONNX."
    ]
    if norms := [f"{name} ({m.kind})" for name, m in modules.items() if isinstance(m, Norm)]:
        notes.append(f"Taken as norms with PyTorch's epsilon of 1e-5: {listed(norms)}.")
    return Foreign(tuple(_steps(order, modules, options.norm_position)), notes=tuple(notes))


def _module(name: str, parts: Mapping[str, Array]) -> Dense | Norm:
    ranks = {part: values.ndim for part, values in parts.items()}
    affine, running = {"weight": 1, "bias": 1}, {"running_mean": 1, "running_var": 1}
    if ranks in ({"weight": 2, "bias": 1}, {"weight": 2}):
        return Dense(parts["weight"].T, parts.get("bias"))
    if ranks == affine:
        return Norm("layer", parts["weight"], parts["bias"])
    if ranks in (running, affine | running):
        mean, variance = parts["running_mean"], parts["running_var"]
        gain, shift = parts.get("weight", np.ones_like(mean)), parts.get("bias", 0 * mean)
        return Norm("batch", gain, shift, mean, variance)
    keys = (f"{name}.{part} {values.shape}".lstrip(".") for part, values in parts.items())
    raise InputError(
        f"nnviz does not support the layer that holds {listed(keys, 4)}. It takes Linear, "
        "BatchNorm1d and LayerNorm from a state_dict; ONNX carries more, such as a scaler."
    )


def _natural(name: str) -> list[tuple[int, str]]:
    """Sorts 10 after 2."""
    runs = re.split(r"([0-9]+)", name)
    return [(len(run) * (index % 2), run) for index, run in enumerate(runs)]


def _ends(module: Dense | Norm) -> tuple[int, ...]:
    return module.weights.shape if isinstance(module, Dense) else module.gain.shape * 2


def _only_order(modules: Modules) -> tuple[str, ...]:
    """Names that differ only by number keep that order; between the rest, the shapes decide."""
    families: dict[str, list[str]] = defaultdict(list)
    for name in modules:
        families[re.sub(r"[0-9]+(\.[0-9]+)*", "#", name)].append(name)
    if len(families) == 1:
        return tuple(modules)
    found, waiting = [], deque[tuple[str, ...]]([()])
    for _ in range(_MOST_TRIES):
        order = waiting.pop()
        if len(order) == len(modules) and isinstance(modules[order[-1]], Dense):
            found.append(order)
        taken = set(order)
        firsts = (next((n for n in names if n not in taken), None) for names in families.values())
        waiting += [(*order, n) for n in firsts if n is not None and _may_follow(order, n, modules)]
        if not waiting or len(found) > 1:
            break
    if len(found) == 1 and not waiting:
        return found[0]
    raise InputError(
        f"Neither names nor shapes settle the order of the layers {listed(modules, 20)}. "
        "Give layer_order, first to last, or export ONNX."
    )


def _may_follow(order: Sequence[str], name: str, modules: Modules) -> bool:
    if not order:
        return True
    before, module = modules[order[-1]], modules[name]
    two_norms = isinstance(before, Norm) and isinstance(module, Norm)
    return _ends(before)[1] == _ends(module)[0] and not two_norms


def _steps(order: Sequence[str], modules: Modules, position: str | None) -> Iterator[Step]:
    dense = [index for index, name in enumerate(order) if isinstance(modules[name], Dense)] or [0]
    yield from (modules[name] for name in order[: dense[0]])
    for start, end in pairwise(dense):
        norms = [modules[name] for name in order[start + 1 : end]]
        yield modules[order[start]]
        after = norms and (position or _norm_position(order[start : end + 1])) == "after"
        yield from [] if after else norms
        yield "unstated"
        yield from norms if after else []
    yield from (modules[name] for name in order[dense[-1] :])


def _norm_position(names: Sequence[str]) -> str:
    """In a Sequential, the activation is where the numbering leaves room for it."""
    stems, numbers = zip(*(name.rpartition(".")[::2] for name in names), strict=True)
    if len(names) == 3 and len(set(stems)) == 1 and all(map(str.isdecimal, numbers)):
        first, norm, second = map(int, numbers)
        room_before, room_after = norm - first > 1, second - norm > 1
        if room_before != room_after:
            return "after" if room_before else "before"
    raise InputError(
        f"The file does not say whether the norm {names[1][:60]!r} comes before or after the "
        "activation. Give norm_position: before or after."
    )
