"""W1, b1, W2, b2, ...: the arrays of a network written from scratch."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from nnviz.errors import InputError
from nnviz.formats.chain import Dense, Foreign, Step
from nnviz.formats.guards import Array, listed

_NAME = re.compile(r"(w|weights?|b|bias|biases)_?(\d{1,6})", re.IGNORECASE)
_LAYOUTS = {"in-out": "(inputs, units), for x @ W", "out-in": "(units, inputs), for W @ x"}

Pair = tuple[Array, Array | None]


def is_scratch(arrays: Mapping[str, Array]) -> bool:
    return not any(name.split(".")[-1] == "weight" for name in arrays)


def read_scratch(arrays: Mapping[str, Array], layout: str | None) -> Foreign:
    pairs = _pairs(arrays)
    layout = _layout(pairs, layout)
    steps: list[Step] = []
    for weights, biases in pairs:
        oriented = weights if layout == "in-out" else weights.T
        steps += [Dense(oriented, None if biases is None else biases.ravel()), "unstated"]
    return Foreign(tuple(steps[:-1]), notes=(f"The weights are read as {_LAYOUTS[layout]}.",))


def _pairs(arrays: Mapping[str, Array]) -> list[Pair]:
    found: dict[str, dict[int, Array]] = {"w": {}, "b": {}}
    strays = []
    for name, values in arrays.items():
        match = _NAME.fullmatch(name)
        if match and int(match[2]) not in (kind := found[match[1][0].lower()]):
            kind[int(match[2])] = values
        else:
            strays.append(name)
    weights, biases = found["w"], found["b"]
    if strays or not weights:
        raise InputError(
            f"The file holds {listed(strays) or 'no weights'}, and nnviz takes only layers. Save "
            "them as np.savez('model.npz', W1=W1, b1=b1, W2=W2, b2=b2), or as a state_dict."
        )
    numbers = range(min(1, *weights, *biases), max(*weights, *biases, 0) + 1)
    for number in numbers:
        if number not in weights or weights[number].ndim != 2:
            raise InputError(f"W{number} is missing or is not a matrix. Save one for each layer.")
    return [(weights[number], biases.get(number)) for number in numbers]


def _layout(pairs: Sequence[Pair], stated: str | None) -> str:
    fitting = [name for name in ([stated] if stated else _LAYOUTS) if _fits(pairs, name)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise InputError(
            "The weights' shapes fit either layout. Give weight_layout: in-out if your code "
            "computes x @ W, or out-in if it computes W @ x."
        )
    shapes = (f"{w.shape}" + ("" if b is None else f" with {b.size} biases") for w, b in pairs[:8])
    how = f"as {stated}" if stated else "in either layout"
    raise InputError(
        f"The shapes do not form one chain {how}: {', '.join(shapes)}. "
        "Check that each layer takes as many values as the one before it gives."
    )


def _fits(pairs: Sequence[Pair], layout: str) -> bool:
    shapes = [weights.shape if layout == "in-out" else weights.T.shape for weights, _ in pairs]
    return all(before[1] == after[0] for before, after in pairwise(shapes)) and all(
        biases is None or biases.size == max(biases.shape, default=1) == units
        for (_, biases), (_, units) in zip(pairs, shapes, strict=True)
    )
