"""The format of a share: a zip of share.json, the file as it was uploaded, and any weights."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field

from pydantic import BaseModel

from nnviz.errors import InputError

FORMAT_VERSION = 1


class About(BaseModel, frozen=True):
    """What goes with one set of weights."""

    id: str  # a link names the weights on show, and those pinned, by this
    title: str
    params: dict[str, str]
    reading: dict[str, str]  # an imported model may give the columns roles of its own
    data_name: str
    data_digest: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Weights:
    about: About
    model: bytes = field(repr=False)  # nnviz's own model format
    held_out: bytes = field(default=b"", repr=False)  # a bit for each row
    history: bytes = field(default=b"", repr=False)
    table: bytes = field(default=b"", repr=False)  # only if a held-out file added rows


@dataclass(frozen=True)
class Bundle:
    params: dict[str, str]  # the view that was shared
    file_name: str | None = None  # None when the data is a sample
    file: bytes = field(default=b"", repr=False)
    weights: tuple[Weights, ...] = ()


class _Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    params: dict[str, str]
    file_name: str | None
    weights: tuple[About, ...]


_PARTS = {
    "model": "model.safetensors",
    "held_out": "held_out.bits",
    "history": "history.json",
    "table": "table.parquet",
}


def pack(bundle: Bundle) -> bytes:
    abouts = tuple(weights.about for weights in bundle.weights)
    manifest = _Manifest(params=bundle.params, file_name=bundle.file_name, weights=abouts)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("share.json", manifest.model_dump_json())
        archive.writestr("file", bundle.file)
        for index, weights in enumerate(bundle.weights):
            for part, name in _PARTS.items():
                archive.writestr(f"weights/{index}/{name}", getattr(weights, part))
    return packed.getvalue()


def unpack(content: bytes) -> Bundle:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            manifest = _manifest(archive.read("share.json"))
            weights = tuple(
                Weights(about, *(archive.read(f"weights/{index}/{n}") for n in _PARTS.values()))
                for index, about in enumerate(manifest.weights)
            )
            return Bundle(manifest.params, manifest.file_name, archive.read("file"), weights)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError):
        raise InputError("This share is damaged. Ask its sender to share it again.") from None


def _manifest(text: bytes) -> _Manifest:
    if json.loads(text)["format_version"] != FORMAT_VERSION:
        raise InputError("This share was made by a newer nnviz. Ask the host to upgrade.")
    return _Manifest.model_validate_json(text)
