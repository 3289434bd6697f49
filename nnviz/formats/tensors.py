"""Named arrays from a safetensors or .npz file, counted before any is unpacked."""

import io
import json
import math
import zipfile
import zlib
from typing import Any

import numpy as np
import safetensors

from nnviz.errors import InputError
from nnviz.formats.guards import Array, check_description, check_parameters, refusing_damage
from nnviz.limits import Limits

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2"}
_BYTES_A_MEMBER = 1_000  # about what zipfile takes to list one
_COUNTER = "num_batches_tracked"  # batch norm's one whole number, which plays no part


def is_safetensors(content: bytes) -> bool:
    return content[4:9] == b"\0\0\0\0{"


def read_safetensors(content: bytes, limits: Limits) -> tuple[dict[str, Array], dict[str, str]]:
    """The arrays, and the file's metadata."""
    with refusing_damage("safetensors", safetensors.SafetensorError, AttributeError):
        end = 8 + int.from_bytes(content[:8], "little")
        check_description(min(end, len(content)), limits)
        header = json.loads(content[8:end])
        metadata = header.pop("__metadata__", None) or {}
        check_parameters(sum(math.prod(map(int, t["shape"])) for t in header.values()), limits)
        return {
            name: _unpacked(name, tensor)
            for name, tensor in safetensors.deserialize(content)  # type: ignore[no-untyped-call]
            if not name.endswith(_COUNTER)
        }, metadata


def _unpacked(name: str, tensor: dict[str, Any]) -> Array:
    values: Array
    if tensor["dtype"] == "BF16":  # the top half of a float32
        values = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
    elif tensor["dtype"] in _TYPES:
        values = np.frombuffer(tensor["data"], _TYPES[tensor["dtype"]])
    else:
        raise _not_floats(name, tensor["dtype"])
    return values.reshape(tensor["shape"])


def read_npz(content: bytes, limits: Limits) -> dict[str, Array]:
    check_description(content.count(b"PK\1\2") * _BYTES_A_MEMBER, limits)
    broken = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError
    with refusing_damage(".npz", *broken), zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if _COUNTER not in name]
        check_parameters(sum(_declared_size(archive, name) for name in names), limits)
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(
                archive.open(name), allow_pickle=False
            )
            for name in names
        }


def _declared_size(archive: zipfile.ZipFile, name: str) -> int:
    with archive.open(name) as member:
        start = io.BytesIO(member.read(10_000))  # a header may claim any length
    first = np.lib.format.read_magic(start) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    shape, _, dtype = read(start)
    if dtype.hasobject:
        raise InputError(
            f"{name[:60]!r} holds pickled objects, which nnviz never opens. "
            "Save plain arrays: np.savez('model.npz', W1=W1, b1=b1, W2=W2, b2=b2)."
        )
    if dtype.kind not in "fiu":
        raise _not_floats(name, str(dtype)[:40])
    return abs(math.prod(shape))


def _not_floats(name: str, kind: str) -> InputError:
    return InputError(
        f"{name[:60]!r} holds values of type {kind}, which nnviz cannot take as weights. "
        "Save the layers alone, as float32."
    )
