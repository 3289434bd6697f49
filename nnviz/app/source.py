"""Which table is on show: a sample, one of the host's files, or the visitor's own."""

from collections.abc import Mapping

from nnviz.app.catalogue import catalogue
from nnviz.app.host import Host
from nnviz.app.state import State
from nnviz.app.upload import Upload
from nnviz.data.classes import needs_bins
from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.data.options import LAYOUT_OPTIONS, ReadOptions
from nnviz.errors import InputError
from nnviz.sharing.params import DEFAULT_SAMPLE, READING, reading_of

WORK_PER_BYTE = 1_000  # reading a byte, or what it unpacks to, against a multiply-add
UNPACKED = 20  # how many times its size a compressed file may turn out to be, as a rule
ABOUT_THE_TABLE = (*READING, "row", "bar", "zoom", "share", "weights")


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
    state.hold(upload)
    stale = ("share", "weights") if state.get("file") == upload.digest else ABOUT_THE_TABLE
    state.change({**dict.fromkeys(stale), "data": None, "file": upload.digest})


def choose_label(state: State, data: Dataset, name: str) -> None:
    """A quantity starts as three classes, which the sidebar then offers to change."""
    known = any(column.name == name for column in data.columns)
    bins = 3 if known and needs_bins(data.table.field(name)) else None
    state.change({"label": name, "label_bins": bins})


def is_own_file(state: State) -> bool:
    return state.upload is not None and state.get("file") == state.upload.digest


def current_data(state: State) -> Dataset:
    if state.upload and is_own_file(state):
        earlier = state.uploaded_data
        data = state.uploaded_data = read_upload(state.host, state.upload, reading_of(state.params))
        if earlier and earlier is not data:
            state.host.cache.forget(state.id)  # those runs would keep the earlier reading alive
        return data
    if state.get("file"):
        raise FileNeededError(
            "This link was made on a file that did not travel with it. Upload that file, and the "
            "link's settings will apply."
        )
    if state.get("data", DEFAULT_SAMPLE) not in catalogue(state.host.data_folder):
        state.notices.append(
            f"The link's data was ignored: there is no sample called {state.get('data')[:60]!r}."
        )
        state.change({"data": None})
    return read_sample(state.host, state.params)


def read_sample(host: Host, params: Mapping[str, str]) -> Dataset:
    listed = catalogue(host.data_folder).get(params.get("data", DEFAULT_SAMPLE))
    if listed is None:
        raise InputError("This server no longer has that data. Choose other data, or upload it.")
    options = reading_of(params)

    def work() -> Dataset:
        with host.turn(listed.size * UNPACKED * WORK_PER_BYTE, "Reading the file"):
            return listed.read(options, host.limits)

    return host.cache.get(None, (listed, options), work)


def read_upload(host: Host, upload: Upload, options: ReadOptions) -> Dataset:
    """A change of label or roles starts from an earlier reading, and parses nothing again."""
    with host.cache.alone((None, upload)):
        if data := upload.readings.get(options):
            return data
        known = next((each for each in upload.tables() if _same_layout(each, options)), None)
        with host.turn(upload.size * UNPACKED * WORK_PER_BYTE, "Reading the file"):
            source = known or upload.content
            data = load(source, name=upload.name, limits=host.limits, **dict(options))
            # It takes the place of the last reading, or of a file that is about to be packed.
            freed = upload.latest.nbytes if upload.latest else 0 if upload.packed else upload.size
            host.memory.check_room(data.nbytes - freed)
            upload.latest = upload.readings[options] = data
        return data


def _same_layout(data: Dataset, options: ReadOptions) -> bool:
    return all(getattr(data.options, name) == getattr(options, name) for name in LAYOUT_OPTIONS)
