"""An uploaded model and its owner's answers. They are never in the link: none reaches a path."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from nnviz.app.source import WORK_PER_BYTE
from nnviz.app.state import Kept, State
from nnviz.data.dataset import Dataset
from nnviz.errors import InputError
from nnviz.formats.chain import Foreign
from nnviz.formats.confirm import Confirmation
from nnviz.formats.options import ImportOptions
from nnviz.formats.read import ModelFile, read_model
from nnviz.formats.saved import Saved
from nnviz.model import pass_work
from nnviz.pipeline.imported import import_and_confirm
from nnviz.pipeline.result import Run

KEY = "model draft"
ABOUT_THE_FILE = ("weight_layout", "layer_order", "norm_position")
MODEL_ENDINGS = (".onnx", ".safetensors", ".npz", ".pt", ".pth", ".pkl", ".joblib", ".keras", ".h5")


@dataclass(frozen=True, eq=False)
class Outcome:
    key: Hashable  # the answers that led to it
    table: str  # the digest of the table's file
    reading: str  # and of the way it was read
    is_foreign: bool
    error: str = ""
    run: Run | None = None
    check: Confirmation | None = None
    fix: Mapping[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Draft:
    state: State
    file: ModelFile
    id: str
    answers: dict[str, Any] = field(default_factory=dict)  # as keywords of `nnviz.run`
    outcome: Outcome | None = None
    kept: Kept | None = None

    def answer(self, changes: Mapping[str, Any]) -> None:
        self.answers = {name: value for name, value in {**self.answers, **changes}.items() if value}

    def start_again(self) -> None:
        """What was set up on another table stays on the shelf."""
        self.outcome = self.kept = None


def current_draft() -> Draft | None:
    draft: Draft | None = st.session_state.get(KEY)
    return draft


def upload(state: State, files: Sequence[Any]) -> None:
    """The newest model among the files is the model, and the rest are its outside data."""
    draft = current_draft()
    models = [file for file in files if file.name.lower().endswith(MODEL_ENDINGS)]
    beside = {file.name: file.getvalue() for file in files if file not in models}
    if not files:
        st.session_state[KEY] = None
    elif draft and not models and draft.file.name.lower().endswith(".onnx"):
        st.session_state[KEY] = Draft(state, replace(draft.file, beside=beside), files[-1].file_id)
    else:
        chosen = (models or files)[-1]
        beside.pop(chosen.name, None)
        file = ModelFile(chosen.getvalue(), chosen.name, beside)
        st.session_state[KEY] = Draft(state, file, " ".join(each.file_id for each in files))


def opened_model(draft: Draft) -> Saved | Foreign:
    state = draft.state
    stated = {name: value for name, value in draft.answers.items() if name in ABOUT_THE_FILE}
    options, file, host = ImportOptions().patch(stated), draft.file, state.host

    def work() -> Saved | Foreign:
        size = len(file.content) + sum(map(len, file.beside.values()))
        with host.turn(size * WORK_PER_BYTE, "Reading the model"):
            return read_model(file, options, host.limits)

    return host.cache.get(state.id, ("model", draft.id, options), work)


def settle(draft: Draft, model: Saved | Foreign | None, data: Dataset) -> Outcome | None:
    """Put the model on show as the answers now describe it, or take it off if they do not work."""
    state, last, key = draft.state, draft.outcome, tuple(sorted(draft.answers.items()))
    if model is None:
        draft.outcome = None
        _replace(draft, None)
        return None
    if last and (last.key, last.reading) == (key, data.digest):
        return last
    if last and draft.kept and last.table != data.file_digest:
        if last.is_foreign and last.key == key:
            return last  # a scaler is never fitted to another table unasked
        draft.start_again()
    outcome = Outcome(key, data.file_digest, data.digest, isinstance(model, Foreign))
    sizes = model.sizes if isinstance(model, Foreign) else model.model.network.sizes
    run = None
    try:
        with state.host.turn(pass_work(sizes, data.rows + 500), "Importing the model"):
            run, check, fix = import_and_confirm(
                data, model, _keywords(draft, data), state.host.limits
            )
        draft.outcome = replace(outcome, run=run, check=check, fix=fix)
        run = None if check and not check.agrees else run
    except InputError as error:
        draft.outcome = replace(outcome, error=str(error))
    _replace(draft, run)
    return draft.outcome


def _keywords(draft: Draft, data: Dataset) -> dict[str, Any]:
    keywords = dict(draft.answers)
    if spare := keywords.pop("left_out", ()):
        keywords["roles"] = dict(data.options.roles) | dict.fromkeys(spare, "left-out")
    if value := keywords.pop("held_out_value", None):
        keywords["held_out"] += f"={value}"
    return keywords


def _replace(draft: Draft, run: Run | None) -> None:
    state, earlier = draft.state, draft.kept
    if run:
        draft.kept = state.keep(run, f"{draft.file.name}, imported", replacing=earlier)
    elif earlier:
        draft.kept = None
        state.shelf = [kept for kept in state.shelf if kept is not earlier]
        state.active = None if state.active is earlier else state.active
    if run or earlier:
        st.rerun()  # the sidebar and the status line were drawn for the weights before
