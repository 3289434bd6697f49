"""A model as a file, in the format that the file's ending names."""

from pathlib import PurePath

from nnviz.errors import InputError
from nnviz.formats.guards import check_finite
from nnviz.formats.saved import tensors_of, to_bytes
from nnviz.formats.split import Split
from nnviz.probe import Probe


def export_model(probe: Probe, filename: str) -> bytes:
    """A script is in NumPy, or in PyTorch if its name ends in torch.py, as model_torch.py does."""
    name = PurePath(filename).name.lower()
    for part, values in tensors_of(probe.model):
        check_finite(values, part)
    if name.endswith(".safetensors"):
        return to_bytes(probe.model, probe.settings, Split.of(probe))
    if name.endswith(".onnx"):
        from nnviz.formats.onnx.write import to_onnx

        return to_onnx(probe.model, probe.settings, Split.of(probe))
    if name.endswith(".py"):
        from nnviz.formats.script import to_script

        return to_script(probe.model, probe.data.layout, name.endswith("torch.py")).encode()
    raise InputError(
        f"nnviz cannot save a model as {name[-100:]!r}. End the name in .safetensors, .onnx, "
        ".py (a NumPy script) or _torch.py (a PyTorch script)."
    )
