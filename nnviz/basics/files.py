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


def check_writable(path: FilePath, source: FilePath) -> None:
    target = Path(path).resolve()
    if target == Path(source).resolve():
        raise InputError(f"{path} is the data file, which would be lost. Choose another path.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist. Choose another path.")
