"""Tell what kind of file some bytes are, by their content, and read it."""

import codecs
import gzip
import hashlib
import io
import lzma
import re
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

import pyarrow as pa

from nnviz.data.options import ReadOptions
from nnviz.data.reading.bounds import check_size, check_unpacked
from nnviz.data.reading.delimited import read_delimited
from nnviz.data.reading.frames import read_parquet
from nnviz.data.reading.workbooks import check_sheet_areas, choose_sheet, read_workbook
from nnviz.data.table import Table
from nnviz.errors import InputError
from nnviz.limits import MB, Limits

# A short list keeps small Western files from being taken for something exotic.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1251", "gb18030", "cp932")
KINDS = "Choose a CSV, Excel or Parquet file."
_TABLE_SUFFIXES = (".csv", ".tsv", ".data", ".xlsx", ".parquet", ".gz")
_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_NOT_A_TABLE = re.compile(
    rb"\s*(?:(?P<HTML><!doctype html|<html)|(?P<XML><\?xml)|(?P<PDF>%PDF-)"
    rb'|(?P<JSON>\[?\s*\{\s*"|\[\s*\[))',
    re.I,
)


def read_path(path: Path, options: ReadOptions, limits: Limits) -> Table:
    try:
        check_size(path.stat().st_size, limits)
        data = path.read_bytes()
    except OSError as error:
        reason = "it is a folder" if path.is_dir() else (error.strerror or "unreadable").lower()
        raise InputError(f"{path} cannot be read: {reason}. {KINDS}") from None
    return read_bytes(data, options, limits)


def read_bytes(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    check_size(len(data), limits)
    with ThreadPoolExecutor(1) as pool:  # hashing needs no interpreter, so it runs alongside
        digest = pool.submit(hashlib.sha256, data)
        table = _read(data, options, limits)
    pa.default_memory_pool().release_unused()  # or Arrow keeps what the parser needed
    return replace(table, digest=digest.result().hexdigest())


def _read(data: bytes, options: ReadOptions, limits: Limits, depth: int = 0) -> Table:
    is_gzip, is_zip = data.startswith(b"\x1f\x8b"), data.startswith((b"PK\3\4", b"PK\5\6"))
    if depth > 2:
        raise InputError("The file is an archive within archives. Unpack it first.")
    if is_gzip:
        return _read(_unpack(gzip.open(io.BytesIO(data)), limits), options, limits, depth + 1)
    if is_zip:
        return _read_zip(data, options, limits, depth)
    if data.startswith(_OLD_EXCEL):
        return read_workbook(data, options, limits)
    if data.startswith(b"PAR1") and b"\0" in data:
        return read_parquet(data, limits)
    return _read_text(data, options, limits)


def _broken() -> InputError:
    return InputError("The archive is damaged or cut short. Download or pack it again.")


def _unpack(stream: IO[bytes] | gzip.GzipFile, limits: Limits) -> bytes:
    unpacked = io.BytesIO()
    while True:
        try:
            piece = stream.read(4 * MB)
        except _BROKEN_ARCHIVE:
            raise _broken() from None
        if not piece:
            return unpacked.getvalue()
        check_unpacked(unpacked.tell() + len(piece), limits)
        unpacked.write(piece)


def _read_zip(data: bytes, options: ReadOptions, limits: Limits, depth: int) -> Table:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (*_BROKEN_ARCHIVE, NotImplementedError):
        raise _broken() from None
    sizes = {entry.filename: entry.file_size for entry in archive.infolist() if not entry.is_dir()}
    if "xl/workbook.xml" in sizes:
        check_unpacked(sum(sizes.values()), limits)
        for name in sizes:
            if name.endswith(".xml"):
                check_sheet_areas(_unpack_member(archive, name, limits), limits)
        return read_workbook(data, options, limits)
    if "[Content_Types].xml" in sizes or "content.xml" in sizes:
        raise InputError("The file is an office document, but not .xlsx. Save it as .xlsx or CSV.")
    names = _tables_in(sizes)
    chosen = choose_sheet(names, options.sheet if len(names) > 1 else None)
    inner = _unpack_member(archive, chosen, limits)
    if len(names) == 1:
        return _read(inner, options, limits, depth + 1)
    table = _read(inner, options.patch({"sheet": None}), limits, depth + 1)
    note = f"The zip holds {len(names):,} files; {chosen} was read. Set sheet to read another."
    layout = replace(table.layout, sheet=chosen, sheets=tuple(names))
    return replace(table, layout=layout, notes=(note, *table.notes))


def _unpack_member(archive: zipfile.ZipFile, name: str, limits: Limits) -> bytes:
    check_unpacked(archive.getinfo(name).file_size, limits)
    try:
        stream = archive.open(name)
    except RuntimeError:
        raise InputError("The zip is locked or packed in a rare way. Unpack it first.") from None
    except _BROKEN_ARCHIVE:
        raise _broken() from None
    return _unpack(stream, limits)


def _tables_in(sizes: dict[str, int]) -> list[str]:
    """The files that may be tables, the likeliest first: one named train, then the largest."""
    visible = [name for name in sizes if not PurePosixPath(name).name.startswith(".")]
    if not visible:
        raise InputError(f"The zip is empty. {KINDS}")
    tables = [name for name in visible if name.lower().endswith(_TABLE_SUFFIXES)] or visible
    return sorted(tables, key=lambda name: ("train" not in name.lower(), -sizes[name]))


def _read_text(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    text, encoding = _as_utf8(data, options.encoding)
    if kind := _NOT_A_TABLE.match(text[:1000]):
        raise InputError(f"The file holds {kind.lastgroup}, not a table. {KINDS}")
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        text = re.sub(rb"\r+\n|\r", b"\n", text)
    table = read_delimited(text.removesuffix(b"\x1a"), options, limits)  # DOS's end-of-file mark
    guessed = None if encoding.startswith("utf") or options.encoding else encoding
    layout = replace(table.layout, encoding=encoding)
    return replace(table, layout=layout, guessed_encoding=guessed)


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    if not encoding and data.isascii() and b"\0" not in data:
        return data, "utf-8"  # as it is, since a copy of a large file costs time and memory
    encoding = encoding or _detect_encoding(data)
    try:
        return data.decode(encoding).replace("\ufeff", "").encode(), encoding
    except UnicodeError:
        raise InputError(f"The file is not {encoding} text. Set another encoding.") from None


def _detect_encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)
    if found["encoding"] is None:
        family, _, kind = (found["mime_type"] or "").partition("/")
        what = (
            "binary data"
            if kind in ("", "octet-stream")
            else f"{kind.removeprefix('x-').upper()} data"
        )
        what = f"a {kind.upper()} image" if family == "image" else what
        raise InputError(f"The file holds {what}, not a table. {KINDS}")
    return codecs.lookup(found["encoding"]).name
