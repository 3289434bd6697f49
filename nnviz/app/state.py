"""All that the page knows about one visitor."""

import secrets
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from nnviz.app.host import Host
from nnviz.data.dataset import Dataset
from nnviz.errors import InputError
from nnviz.params import (
    NETWORK,
    READING,
    SETTINGS,
    SOURCE,
    Params,
    only,
    patched,
    read_link,
    settings_of,
    without,
    write_link,
)
from nnviz.pipeline.result import Run
from nnviz.settings import Settings

MOST_KEPT = 6


def _token() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes
    digest: str  # short; it stands for the file in a link


@dataclass(frozen=True, eq=False)
class Kept:
    """Weights that settings alone cannot bring back: trained, edited or imported."""

    run: Run
    params: Params  # the data and settings that go with them
    title: str
    id: str = field(default_factory=_token)

    def is_for(self, data: Dataset, params: Params) -> bool:
        """An imported model gives the columns roles of its own, so its digest may differ."""
        same_reading = only(self.params, (*SOURCE, *READING)) == only(params, (*SOURCE, *READING))
        return same_reading or self.run.data.digest == data.digest


@dataclass(eq=False)
class State:
    host: Host
    id: str = field(default_factory=_token)
    params: Params = field(default_factory=dict)
    upload: Upload | None = None
    uploaded_data: Dataset | None = None  # the upload, as last read
    shelf: list[Kept] = field(default_factory=list)
    active: Kept | None = None  # None while the weights are drawn from the settings
    rejected: dict[str, tuple[str, str]] = field(default_factory=dict)  # name: typed, why
    notices: list[str] = field(default_factory=list)  # plain text, shown once
    address: Params | None = None  # what the address bar held after the last rerun

    @property
    def settings(self) -> Settings:
        return settings_of(self.params)

    def get(self, name: str, default: str = "") -> str:
        """A view option. It may have come from a link, so check it before use."""
        return self.params.get(name, default)

    def number(self, name: str, default: int, low: int, high: int) -> int:
        """A whole-number view option, brought within bounds."""
        text = self.get(name)
        return min(max(int(text) if text.isdecimal() and len(text) < 12 else default, low), high)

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
        if len(self.shelf) > MOST_KEPT:
            oldest = self.shelf.pop(0)
            self.notices.append(
                f"The page keeps {MOST_KEPT} networks, so {oldest.title} was let go."
            )
        self.active = kept
        return kept

    def restore(self, kept: Kept) -> None:
        self.params = {**without(self.params, (*SOURCE, *READING, *SETTINGS)), **kept.params}
        self.active = kept
        self.rejected = {}

    def read_address(self) -> None:
        """On a first visit, and when the browser goes back or forward."""
        query = st.query_params.to_dict()
        if query != self.address:
            params, complaints = read_link(query)
            if only(params, NETWORK) != only(self.params, NETWORK):
                self.active = None
            self.params, self.address = params, query
            self.notices += complaints

    def write_address(self) -> None:
        query = write_link(self.params)
        if query != self.address:
            st.query_params.from_dict(query)
            self.address = query


def visitor_state(host: Host) -> State:
    if "state" not in st.session_state:
        state = st.session_state["state"] = State(host)
        weakref.finalize(state, host.cache.forget, state.id)
    found: State = st.session_state["state"]
    return found
