"""Which table is on show: a sample, or the visitor's own file."""

import hashlib

from nnviz.app.state import State, Upload
from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.data.options import LAYOUT_OPTIONS
from nnviz.data.samples import SAMPLES, load_sample
from nnviz.errors import InputError
from nnviz.params import DEFAULT_SAMPLE, READING, reading_of

WORK_PER_BYTE = 1_000  # reading a byte, or what it unpacks to, against a multiply-add
ABOUT_THE_TABLE = (*READING, "row")


class FileNeededError(InputError):
    """A link was made on a file that did not travel with it."""


def choose_sample(state: State, name: str) -> None:
    state.change({**dict.fromkeys(ABOUT_THE_TABLE), "data": name, "file": None})


def choose_upload(state: State, upload: Upload) -> None:
    """The file that a link was waiting for keeps the link's label and corrections."""
    awaited = state.get("file") if not is_own_file(state) else ""
    if awaited and awaited != upload.digest:
        state.notices.append(
            f"{upload.name} is not the file that this link was made on. "
            "It is shown with the link's network."
        )
    if upload is not state.upload:
        state.host.cache.forget(state.id)
        state.upload, state.uploaded_data = upload, None
    stale = () if state.get("file") == upload.digest else ABOUT_THE_TABLE
    state.change({**dict.fromkeys(stale), "data": None, "file": upload.digest})


def make_upload(name: str, content: bytes) -> Upload:
    return Upload(name, content, hashlib.sha256(content).hexdigest()[:16])


def is_own_file(state: State) -> bool:
    return state.upload is not None and state.get("file") == state.upload.digest


def current_data(state: State) -> Dataset:
    if state.upload and is_own_file(state):
        state.uploaded_data = _read_upload(state, state.upload)
        return state.uploaded_data
    if state.get("file"):
        raise FileNeededError(
            "This link was made on a file that did not travel with it. Upload that file in the "
            "sidebar, and the link's settings will apply."
        )
    if state.get("data", DEFAULT_SAMPLE) not in SAMPLES:
        state.notices.append(
            f"The link's data was ignored: there is no sample called {state.get('data')[:60]!r}."
        )
        state.change({"data": None})
    name, options = state.get("data", DEFAULT_SAMPLE), reading_of(state.params)
    return state.host.cache.get(
        None,
        ("sample", name, options),
        lambda: load_sample(name, limits=state.host.limits, **dict(options)),
    )


def _read_upload(state: State, upload: Upload) -> Dataset:
    options, known = reading_of(state.params), state.uploaded_data
    if known and known.options == options:
        return known
    parsed = known and all(getattr(known.options, n) == getattr(options, n) for n in LAYOUT_OPTIONS)
    with state.host.turn(len(upload.content) * WORK_PER_BYTE, "Reading the file"):
        source = known if parsed else upload.content
        data = load(source, name=upload.name, limits=state.host.limits, **dict(options))
    state.host.cache.forget(state.id)  # those runs would keep the earlier reading alive
    return data
