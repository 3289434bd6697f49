"""Settings that describe an imported model. One that contradicts it is an error."""

from collections.abc import Mapping
from typing import Any

from nnviz.errors import InputError
from nnviz.formats.chain import structure
from nnviz.model import Model, initializer_names
from nnviz.settings import Settings, parse_activations

_DRAWING = ("init", "gain", "bias_std", "preset")
_DESCRIBING = ("scaling", "hidden", "activation", "norm", "output", "classes")


def stated_value(name: str, given: Mapping[str, Any]) -> Any:
    """A setting as `Settings` would hold it, or None if it was left out."""
    if name not in given:
        return None
    if name == "activation":  # `patch` would hold it to the default number of layers
        return parse_activations(given[name])
    return getattr(Settings().patch({name: given[name]}), name)


def settings_for(model: Model, base: Settings, given: Mapping[str, Any]) -> Settings:
    """`base` with the model's real shape, and whatever else was given, such as the epochs."""
    facts = {"scaling": model.preprocessor.scaling, "classes": len(model.classes)}
    real = base.patch({"activation": base.activation[:1], **structure(model.network), **facts})
    fixed = [name for name in (*_DESCRIBING, *_DRAWING) if name in given]
    for name in fixed:
        if _agrees(name, stated_value(name, given), real):
            continue
        if name in _DRAWING:
            raise InputError(
                f"{name} is for drawing weights, and this model has its own. Leave {name} out."
            )
        raise InputError(
            f"The model's own {name} is {real.text_of(name)}, not {str(given[name])[:60]}. "
            f"Leave {name} out."
        )
    return real.patch({name: value for name, value in given.items() if name not in fixed})


def _agrees(name: str, value: Any, real: Settings) -> bool:
    if name == "activation":
        # nnviz may have added linear layers, to hold a norm that comes after an activation.
        bends = tuple(each for each in real.activations if each != "linear")
        return not real.hidden or value in (real.activation, parse_activations(bends or "linear"))
    if name == "init":
        return value in (real.init, *initializer_names(real))
    return bool(value == getattr(real, name) or (name, value) == ("scaling", "auto"))
