"""Where Streamlit's defaults work against a shared host. Only this module reaches inside it.

tests/app/test_hosting.py holds each change to a real server, for when Streamlit is upgraded.
"""

import asyncio
import gc
import io
import logging
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import starlette.requests
from starlette.datastructures import FormData, Headers, UploadFile
from starlette.formparsers import MultiPartParser
from streamlit import config, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from nnviz.app.host import Host
from nnviz.errors import InputError
from nnviz.limits import MB

NO_ROOM = "application/x-nnviz-no-room"  # the type of what stands in for a refused upload
UPLOAD_WAIT_SECONDS = 120
UPLOAD_SECONDS = 1_800
TIDY_SECONDS = 5
EXPIRY_SECONDS = 600

_log = logging.getLogger(__name__)
_first_visit = threading.Lock()


def prepare(host: Host) -> None:
    """Options are set here as well as in config.toml, which a host may not read."""
    for name, value in {
        "client.showErrorDetails": "none",
        "server.maxUploadSize": host.limits.max_upload_mb,
        "runner.postScriptGC": False,  # _tidy does it, and far less often
    }.items():
        if config.get_option(name) != value:
            config.set_option(name, value)
    server: Any = runtime.get_instance() if runtime.exists() else None
    if type(server) is runtime.Runtime and _first_visit.acquire(blocking=False):
        _admit_uploads(host, server)
        threading.Thread(target=_keep_tidy, args=(host, server), daemon=True).start()
        threading.Thread(target=_keep_expiring, args=(host,), daemon=True).start()


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def was_refused() -> bool:
    """Whether any of this visitor's uploaders holds a file for which there was no room."""
    context = get_script_run_ctx()
    files: Any = context and context.uploaded_file_mgr
    records = files.file_storage.get(session_id(), {}) if files else {}
    return any(record.type == NO_ROOM for record in list(records.values()))


def release(file: UploadedFile) -> None:
    """Drop Streamlit's copy of an upload. The uploader still shows its name."""
    if context := get_script_run_ctx():
        files: Any = context.uploaded_file_mgr
        for record in files.get_files(context.session_id, [file.file_id]):
            files.add_file(context.session_id, record._replace(data=b""))
    file.truncate(0)


def _admit_uploads(host: Host, server: Any) -> None:
    """Streamlit takes any number of uploads at once, and each passes through a file on disk."""
    memory = host.memory
    memory.unread = lambda: server.uploaded_file_mgr._total_bytes

    async def find_room(size: int) -> bool:
        deadline = time.monotonic() + UPLOAD_WAIT_SECONDS
        while memory.is_settling() and time.monotonic() < deadline:
            if memory.has_room(memory.arriving + 2 * size):  # it is copied as it lands
                return True
            await asyncio.sleep(0.25)
        return memory.has_room(memory.arriving + size)

    def landed(size: int) -> None:
        memory.arriving -= 2 * size

    class InMemory(MultiPartParser):
        spool_max_size = sys.maxsize

        async def parse(self) -> FormData:
            size = int(self.headers.get("content-length") or host.limits.max_upload_mb * MB)
            if not await find_room(size):
                async for _ in self.stream:  # an HTTP error would show as a bare number
                    pass
                headers = Headers({"content-type": NO_ROOM})
                return FormData(file=UploadFile(io.BytesIO(), filename="upload", headers=headers))
            memory.arriving += 2 * size
            try:
                return await asyncio.wait_for(super().parse(), UPLOAD_SECONDS)
            finally:  # the visitor's page takes a moment to claim it
                asyncio.get_running_loop().call_later(1, landed, size)

    vars(starlette.requests)["MultiPartParser"] = InMemory


def _keep_tidy(host: Host, server: Any) -> None:
    # Streamlit drops a download after anybody's next two reruns, which in a class come before the
    # browser has fetched it.
    downloads = server.media_file_mgr
    drop_downloads, downloads.remove_orphaned_files = downloads.remove_orphaned_files, lambda: None
    time.sleep(TIDY_SECONDS)
    _collect_all()
    while not server.stopped.done():
        try:
            drop_downloads()
            _tidy(host, server)
        except Exception:
            _log.exception("Tidying failed")
        time.sleep(TIDY_SECONDS)


def _tidy(host: Host, server: Any) -> None:
    """Free all that belongs to visitors who have left."""
    import pyarrow as pa

    if _see_off(host, server):
        _collect_all()
    else:
        gc.collect()
    pa.default_memory_pool().release_unused()


def _see_off(host: Host, server: Any) -> bool:
    """Whether anybody who has left had brought anything."""
    visitors = host.memory.visitors()  # before the sessions, or a newcomer would seem to be gone
    loop = server._get_async_objs().eventloop
    present = asyncio.run_coroutine_threadsafe(_close_expired(server), loop).result()
    gone = [visitor for visitor in visitors if visitor.session not in present]
    for visitor in gone:
        host.memory.remove(visitor)
    host.cache.keep_only(lambda: set().union(*(v.owners() for v in host.memory.visitors())))
    return any(any(visitor.holdings()) for visitor in gone)


async def _close_expired(server: Any) -> set[str]:
    """Left to itself, Streamlit keeps a closed tab's session until some other tab closes."""
    sessions = server._session_mgr
    for _, closed in sessions._session_storage._cache.expire():
        closed.session.shutdown()
    return {each.session.id for each in sessions.list_sessions()}


def _collect_all() -> None:
    """What survives is frozen, so that the usual collection need not search the imports."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _keep_expiring(host: Host) -> None:
    while host.store:
        with suppress(InputError):  # the store has logged it
            host.store.remove_expired()
        time.sleep(EXPIRY_SECONDS)
