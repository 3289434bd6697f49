"""All that the page knows about one visitor."""

import secrets
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from nnviz.app.cache import Owner, size_of
from nnviz.app.host import Host
from nnviz.app.server import is_back_or_forward, session_id
from nnviz.app.upload import Upload
from nnviz.basics.once import once
from nnviz.data.dataset import Dataset
from nnviz.errors import InputError
from nnviz.limits import MB
from nnviz.pipeline.result import Run
from nnviz.settings import Settings
from nnviz.sharing.params import (
    NETWORK,
    READING,
    SETTINGS,
    SOURCE,
    Params,
    only,
    patched,
    read_link,
    settings_of,
    source_of,
    without,
    write_link,
)

MOST_KEPT = 6
LARGE = 5 * MB  # when the server is full, networks of this size give way to newer ones


def _token() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Share:
    """One that this visitor has opened, or has made and so holds the key to."""

    token: str
    params: Params
    ids: tuple[str, ...]  # of the weights in it
    key: str | None = None


@dataclass(frozen=True, eq=False)
class Kept:
    """Weights that settings alone cannot bring back: trained, edited or imported."""

    run: Run
    params: Params  # the data and settings that go with them
    title: str
    id: str = field(default_factory=_token)
    share: str | None = None  # the token that they came by

    @once
    def nbytes(self) -> int:
        return size_of(self.run)

    def is_for(self, data: Dataset, params: Params) -> bool:
        """An imported model gives the columns roles of its own, so its digest may differ."""
        same_reading = only(self.params, (*SOURCE, *READING)) == only(params, (*SOURCE, *READING))
        return same_reading or self.run.data.digest == data.digest


@dataclass(eq=False)
class State:
    host: Host
    id: str = field(default_factory=_token)
    session: str = field(default_factory=session_id)
    params: Params = field(default_factory=dict)
    upload: Upload | None = None
    upload_id: str = ""  # Streamlit's id for the last file taken from the uploader
    uploaded_data: Dataset | None = None  # the upload, as last read
    shelf: list[Kept] = field(default_factory=list)
    active: Kept | None = None  # None while the weights are drawn from the settings
    pinned: Kept | None = None  # apart from the shelf, where more training would replace them
    shares: list[Share] = field(default_factory=list)
    rejected: dict[str, tuple[str, str]] = field(default_factory=dict)  # name: typed, why
    notices: list[str] = field(default_factory=list)  # plain text, shown once
    addresses: list[Params] = field(default_factory=list)  # the last heard, and those sent since
    from_link: bool = False  # whether this rerun's parameters have just come from there
    pass_work: int = 0  # of the run on show, by which a download knows whether to queue

    @property
    def settings(self) -> Settings:
        return settings_of(self.params)

    @property
    def owner(self) -> Owner:
        """Who may see what is worked out from the data on show."""
        if not self.get("file"):
            return None
        return (self.upload and self.upload.share) or self.id

    def get(self, name: str, default: str = "") -> str:
        """A view option. It may have come from a link, so check it before use."""
        return self.params.get(name, default)

    def number(self, name: str, default: int, low: int, high: int) -> int:
        """A whole-number view option, brought within bounds."""
        text = self.get(name)
        asked = int(text) if text.isdecimal() and len(text) < 12 else None
        number = min(max(default if asked is None else asked, low), high)
        if text and number != asked:
            why = f"{text[:60]!r} is not from {low:,} to {high:,}, so it is {number:,}."
            self.complain(name, why)
        return number

    def complain(self, name: str, why: str) -> None:
        """Name a link's bad view option. One that a later change has outdated needs no word."""
        notice = f"The link's {name} was ignored: {why}"
        if self.from_link and notice not in self.notices:
            self.notices.append(notice)

    def change(self, changes: Mapping[str, Any]) -> None:
        """Patch the parameters; None removes one. A bad patch is shown, and changes nothing."""
        try:
            params = patched(self.params, changes)
        except InputError as error:
            name = next(iter(changes))
            self.rejected[name] = (str(changes[name]), str(error))
            return
        if only(params, NETWORK) != only(self.params, NETWORK):
            self.active = None
        self.params = params
        self.rejected = {name: why for name, why in self.rejected.items() if name not in changes}

    def keep(self, run: Run, title: str, *, replacing: Kept | None = None) -> Kept:
        """Put weights on show. `replacing` is for a later stage of the same training or edit."""
        network = {name: text for name, text in run.settings.as_text().items() if name in NETWORK}
        current = self.settings.as_text()
        self.change({name: text for name, text in network.items() if current.get(name) != text})
        kept = Kept(run, only(self.params, (*SOURCE, *READING, *SETTINGS)), title)
        self.shelf = [*(other for other in self.shelf if other is not replacing), kept]
        self.active = kept
        while why := self._too_much_kept():
            self.notices.append(f"{why}, so {self.shelf.pop(0).title} was let go.")
        return kept

    def _too_much_kept(self) -> str:
        if len(self.shelf) > MOST_KEPT:
            return f"The page keeps {MOST_KEPT} networks"
        memory = self.host.memory
        can_give_way = len(self.shelf) > 1 and self.shelf[0].nbytes > LARGE
        full = can_give_way and not memory.has_room(0) and not memory.is_settling()
        return "The server's memory is full" if full else ""

    def kept(self) -> list[Kept]:
        return list(dict.fromkeys([*self.shelf, *self.on_show()]))

    def on_show(self) -> list[Kept]:
        pinned = self.pinned if self.pinned and self.pinned.id in self.get("pin") else None
        return [kept for kept in (self.active, pinned) if kept]

    def hold(self, upload: Upload | None) -> None:
        """A visitor has one file at a time."""
        if upload is not self.upload:
            self.host.cache.forget(self.id)
            self.upload, self.uploaded_data = upload, None

    def holdings(self) -> Iterator[tuple[object, int]]:
        if upload := self.upload:
            yield upload, upload.nbytes
            yield from ((data, data.nbytes) for data in upload.tables())
        for kept in self.kept():
            yield kept, kept.nbytes
            if "file" in kept.params:
                yield kept.run.data, kept.run.data.nbytes

    def owners(self) -> set[str]:
        return {self.id, self.get("share"), *(share.token for share in self.shares)}

    def carrying_share(self) -> Share | None:
        """The share that holds most of what is on show and cannot be written in a link."""
        wanted = {kept.id for kept in self.on_show()}
        useful = [
            share
            for share in reversed(self.shares)
            if source_of(share.params) == source_of(self.params)
            and ("file" in share.params or wanted.intersection(share.ids))
        ]
        return max(useful, key=lambda share: len(wanted.intersection(share.ids)), default=None)

    def naming(self, share: Share | None) -> Params:
        """The parameters by which a link opens `share`, with the same weights on show."""
        if share is None:
            return {}
        if self.active and self.active.id in share.ids:
            return {"share": share.token, "weights": self.active.id}
        return {"share": share.token}

    def restore(self, kept: Kept) -> None:
        self.params = {**without(self.params, (*SOURCE, *READING, *SETTINGS)), **kept.params}
        self.active = kept
        self.rejected = {}

    def read_address(self) -> None:
        """On a first visit, and when the browser goes back or forward."""
        query = st.query_params.to_dict()
        # A quick second click is sent with the address from before the first. That is no news.
        self.from_link = query not in self.addresses or is_back_or_forward()
        if not self.from_link:
            del self.addresses[: self.addresses.index(query)]
            return
        params, complaints = read_link(query)
        if only(params, NETWORK) != only(self.params, NETWORK):
            self.active = None
        self.params, self.addresses = params, [query]
        self.notices += complaints

    def write_address(self) -> None:
        """A share of one's own stays out of it, so that copying it gives away no data."""
        if self.get("share"):  # it could not be opened, so the link stays as it came
            return
        share = self.carrying_share()
        query = write_link(self.params | self.naming(None if share and share.key else share))
        if query != self.addresses[-1]:
            self.addresses.append(query)
        if query != st.query_params.to_dict():
            st.query_params.from_dict(query)


def visitor_state(host: Host) -> State:
    if "state" not in st.session_state:
        state = st.session_state["state"] = State(host)
        host.memory.add(state)
        weakref.finalize(state, host.cache.forget, state.id)
    found: State = st.session_state["state"]
    return found
