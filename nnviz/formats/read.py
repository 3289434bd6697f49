"""Tell what kind of model something is, by its content, and read it. Nothing is ever unpickled."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from nnviz.errors import InputError
from nnviz.formats.chain import Foreign, check_chain
from nnviz.formats.guards import Array, check_bytes, check_finite
from nnviz.formats.objects import as_array, read_object
from nnviz.formats.options import ImportOptions
from nnviz.formats.saved import KEY, Saved, from_tensors
from nnviz.formats.scratch import is_scratch, read_scratch
from nnviz.formats.split import Split
from nnviz.formats.state_dict import read_state_dict
from nnviz.formats.tensors import is_safetensors, read_npz, read_safetensors
from nnviz.limits import Limits
from nnviz.probe import Probe

_NO_PICKLES = "nnviz never opens a pickle, since that can run any code. Convert the model"
_CONVERT_TORCH = (
    f"{_NO_PICKLES} in Python:\n"
    "from safetensors.torch import save_file; save_file(model.state_dict(), 'model.safetensors')"
)
_CONVERT_SCIKIT = (
    f"{_NO_PICKLES} in Python:\n"
    "from skl2onnx import to_onnx; "
    "open('model.onnx', 'wb').write(to_onnx(model, X[:1].astype('float32')).SerializeToString())"
)
_CONVERT_KERAS = (
    "nnviz takes Keras models as ONNX. Convert the model in Python:\n"
    "model.export('model.onnx', format='onnx')"
)


@dataclass(frozen=True)
class ModelFile:
    """A model that came without a folder, as an upload does, and any files that came with it."""

    content: bytes = field(repr=False)
    name: str = ""
    beside: Mapping[str, bytes] = field(default_factory=dict, repr=False)


def read_model(source: Any, options: ImportOptions, limits: Limits) -> Saved | Foreign:
    """`source` is a path, bytes, a ModelFile, a Run, named arrays, or another library's model."""
    if isinstance(source, Saved | Foreign):
        return source
    if isinstance(source, Probe):
        return Saved(source.model, source.settings, Split.of(source))
    if isinstance(source, bytes | bytearray | memoryview):
        source = ModelFile(bytes(source))
    model: Saved | Foreign
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's can raise)
        file = ModelFile(_content(path, limits), path.name)
        model = _from_file(file, lambda name: _neighbour(path, name, limits), options, limits)
    elif isinstance(source, ModelFile):
        check_bytes(len(source.content) + sum(map(len, source.beside.values())), limits)
        model = _from_file(source, source.beside.get, options, limits)
    elif isinstance(source, Mapping):
        arrays = {str(k): as_array(v) for k, v in source.items() if "num_batches" not in str(k)}
        model = _from_arrays(arrays, options)
    else:
        model = read_object(source)
    if isinstance(model, Foreign):
        check_chain(model, limits)
    return model


def _content(path: Path, limits: Limits) -> bytes:
    if not os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
        raise InputError(f"There is no model file called {str(path)[:200]!r}. Check the path.")
    try:
        check_bytes(path.stat().st_size, limits)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file.") from None


def _neighbour(model: Path, name: str, limits: Limits) -> bytes | None:
    path = model.parent / name
    is_plain = os.path.isfile(path) and not path.is_symlink()  # noqa: PTH113
    return _content(path, limits) if is_plain else None


def _from_file(
    file: ModelFile, beside: Callable[[str], bytes | None], options: ImportOptions, limits: Limits
) -> Saved | Foreign:
    content = file.content
    if is_safetensors(content):
        tensors, metadata = read_safetensors(content, limits)
        if KEY in metadata:
            return from_tensors(tensors, metadata[KEY], limits)
        return _from_arrays(tensors, options)
    if content.startswith(b"PK") and b".npy" in content[:1000]:
        return _from_arrays(read_npz(content, limits), options)
    if not content.startswith(b"\x08"):  # an ONNX file opens with its version
        raise InputError(_way_in(file))
    from nnviz.formats.onnx.read import read_onnx

    return read_onnx(content, cache(lambda name: _outside(name, beside)), limits)


def _outside(location: str, beside: Callable[[str], bytes | None]) -> bytes:
    name = location.removeprefix("./")
    if PureWindowsPath(name).name != name:  # it knows both kinds of slash, and drives
        raise InputError(
            f"The model points to outside (external) data at {location[:100]!r}, which is not "
            "beside it. Export it as one file: torch.onnx.export(..., external_data=False)."
        )
    if (content := beside(name)) is None:
        raise InputError(
            f"The model keeps its weights in an outside (external) data file, {name[:100]!r}. "
            "Supply that file beside it, or export one file with external_data=False."
        )
    return content


def _from_arrays(arrays: Mapping[str, Array], options: ImportOptions) -> Foreign:
    for name, values in arrays.items():
        if values.dtype.kind not in "fiu":
            raise InputError(f"{name[:60]!r} is not an array of numbers. Give the layers alone.")
        check_finite(values, name)
    if is_scratch(arrays):
        return read_scratch(arrays, options.weight_layout)
    return read_state_dict(arrays, options)


def _way_in(file: ModelFile) -> str:
    start, ending = file.content[:2000], Path(file.name).suffix.lower()
    is_pickle = start.startswith(b"\x80") or ending in (".pkl", ".pickle", ".joblib")
    if ending in (".pt", ".pth", ".ckpt") or b"data.pkl" in start:
        return _CONVERT_TORCH
    if is_pickle:
        return _CONVERT_TORCH if b"torch" in start else _CONVERT_SCIKIT
    if ending in (".keras", ".h5") or start.startswith(b"\x89HDF"):
        return _CONVERT_KERAS
    return (
        f"{file.name[:100] or 'This'} is empty, damaged or not a model file. "
        "Give an ONNX, safetensors or .npz file."
    )
