"""Shares in a folder or behind an fsspec URL: a file each, written once and never changed."""

import logging
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from nnviz.errors import InputError
from nnviz.limits import MB, Limits
from nnviz.sharing.keys import derived, expiry, expiry_text, is_name, new_key

DAY = 86_400
LEAST_BYTES = 100_000  # what the smallest share counts as, so that their number is bounded too
TRIES = 3
WHOLE, PARTIAL = ".share", ".partial"

_log = logging.getLogger(__name__)


class ShareGoneError(InputError):
    """It has expired or was deleted, so trying again is no use."""


class Store:
    def __init__(self, url: str, limits: Limits, clock: Callable[[], float] = time.time) -> None:
        self._url, self._limits, self._clock = url, limits, clock
        self._writing = threading.Lock()

    def put(self, content: bytes) -> str:
        """Keep `content`, and give the key that deletes it."""
        key = new_key(self._clock() + self._limits.max_share_days * DAY)
        with self._writing, self._opened("Nothing was shared") as (files, root):
            if "file" in files.protocol:  # closed to the machine's other users
                Path(root).mkdir(0o700, parents=True, exist_ok=True)
            else:
                files.makedirs(root, exist_ok=True)
            path = f"{root}/{derived(derived(key))}"
            for tries_left in reversed(range(TRIES)):
                self._check_room(self._sweep(files, root) + max(len(content), LEAST_BYTES))
                try:
                    self._write(files, root, path, content)
                    break
                except InputError:  # replicas that write at once may all give way to each other
                    if not tries_left:
                        raise
                    time.sleep(random.uniform(0.02, 0.1))
        return key

    def _write(self, files: Any, root: str, path: str, content: bytes) -> None:
        try:
            files.pipe_file(path + PARTIAL, content)
            self._check_room(self._sweep(files, root))  # another replica may be writing too
            files.mv(path + PARTIAL, path + WHOLE)
        except BaseException:
            with suppress(Exception):  # if this fails too, it goes when it expires
                files.rm_file(path + PARTIAL)
            raise

    def check(self, token: str) -> None:
        """Raise unless the share is still there."""
        with self._share(token) as (files, path):
            files.info(path)

    def get(self, token: str) -> bytes:
        with self._share(token) as (files, path):
            return bytes(files.cat_file(path))

    def delete(self, key: str) -> None:
        with self._share(derived(key)) as (files, path):
            files.info(path)  # S3 would delete what is not there without a word
            files.rm_file(path)

    def remove_expired(self) -> None:
        with self._opened("Nothing was removed") as (files, root), suppress(FileNotFoundError):
            self._sweep(files, root)

    def _sweep(self, files: Any, root: str) -> int:
        """Remove what has expired, and give the bytes that remain. Others' files are let be."""
        sizes: dict[str, int] = {}
        with suppress(FileNotFoundError):  # in a bucket, an empty folder does not exist
            # A listing can miss a share that is being renamed. That happens once, so two see all.
            for entry in (*files.ls(root, detail=True), *files.ls(root, detail=True)):
                path = PurePosixPath(entry["name"])
                if path.suffix not in (WHOLE, PARTIAL) or not is_name(path.stem):
                    continue
                if not self._has_expired(path.stem):
                    sizes[path.stem] = max(entry["size"], LEAST_BYTES)
                    continue
                with suppress(FileNotFoundError):  # another replica was first
                    files.rm_file(entry["name"])
        return sum(sizes.values())

    def _has_expired(self, name: str) -> bool:
        return expiry(name).timestamp() <= self._clock()

    def _check_room(self, total: int) -> None:
        subject = f"The share store is full: with this share it would hold {total / MB:,.1f} MB"
        way_out = "Send the report instead, try again once older shares have expired"
        self._limits.check("max_store_mb", total / MB, subject, way_out)

    @contextmanager
    def _share(self, token: str) -> Iterator[tuple[Any, str]]:
        name = derived(token)
        if self._has_expired(token):
            raise ShareGoneError(f"This share expired on {expiry_text(token)}.")
        with self._opened("Your link is still good") as (files, root):
            try:
                yield files, f"{root}/{name}{WHOLE}"
            except FileNotFoundError:
                raise ShareGoneError("This share was deleted, or is not on this server.") from None

    @contextmanager
    def _opened(self, outcome: str) -> Iterator[tuple[Any, str]]:
        import fsspec

        try:
            # Other replicas write here too, so a listing is never remembered.
            yield fsspec.url_to_fs(self._url, use_listings_cache=False)
        except InputError:
            raise
        except Exception:  # each of fsspec's back ends has errors of its own
            _log.exception("The share store failed")
            raise InputError(
                f"The share store is full or not working. {outcome}: try again later, or tell "
                "the host."
            ) from None
