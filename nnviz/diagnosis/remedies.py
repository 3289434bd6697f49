"""The changes worth trying on a drawn network, smallest first."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from nnviz.model import initializer_names
from nnviz.probe import Probe
from nnviz.settings import Settings, widths_text

Patch = dict[str, Any]

OTHER_ACTIVATIONS = ("relu", "leaky-relu", "selu")


def remedies(probe: Probe, inputs_first: bool) -> Iterator[Patch]:
    """Undoing what is unusual comes before changing the design, which might only mask it."""
    usual = usual_settings(probe, inputs_first)
    for size in range(1, len(usual) + 1):
        for names in combinations(usual, size):
            yield {name: usual[name] for name in names}
    redesigns = list(_redesigns(probe.settings))
    yield from redesigns
    yield from (usual | redesign for redesign in redesigns if usual)


def usual_settings(probe: Probe, inputs_first: bool = True) -> Patch:
    """The textbook value of each setting that does not have it."""
    settings = probe.settings
    usual: Patch = {}
    if settings.gain != 1:
        usual["gain"] = 1
    suited = initializer_names(settings.patch({"init": "auto"}))
    if initializer_names(settings) != suited:
        usual["init"] = suited[0] if len(set(suited)) == 1 else "auto"
    if settings.bias_std:
        usual["bias_std"] = 0
    scaling = "minmax-global" if probe.data.image_shape else "standard"
    if probe.model.preprocessor.scaling == scaling or probe.data.rows == 1:
        return usual
    return {"scaling": scaling} | usual if inputs_first else usual | {"scaling": scaling}


def _redesigns(settings: Settings) -> Iterator[Patch]:
    if not settings.hidden:
        return
    for name in OTHER_ACTIVATIONS:
        if settings.activation != (name,):
            yield {"activation": name, "init": "auto"}
    for norm in ("layer", "none"):
        if settings.norm != norm:
            yield {"norm": norm}
    plain = Settings()
    if settings.hidden != plain.hidden:
        yield {"hidden": widths_text(plain.hidden), "activation": settings.activation[0]}
