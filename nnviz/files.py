"""Writing the files that a user asks for."""

from os import PathLike
from pathlib import Path

from nnviz.errors import InputError

FilePath = str | PathLike[str]


def write_file(path: FilePath, content: bytes) -> None:
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
