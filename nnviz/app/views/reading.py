"""How the file was read, and the controls that correct it."""

from typing import Any

import streamlit as st

from nnviz.app.source import choose_label
from nnviz.app.state import State
from nnviz.app.widgets import bound
from nnviz.data.dataset import Dataset
from nnviz.data.options import DECIMAL_MARKS, SEPARATORS, ReadOptions
from nnviz.sharing.params import READING, only, reading_of

ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp850", "gb18030", "cp932")
GAPS = {
    "mean": "Fill with the mean",
    "median": "Fill with the median",
    "zero": "Fill with 0",
    "drop": "Leave the row out",
}
ROLES = ("number", "category", "label", "left-out")


def corrections(state: State, data: Dataset | None) -> None:
    """These work with no Dataset too, since a wrong guess may be why there is none."""
    with st.grid(6, min_column_width=150, vertical_alignment="bottom"):
        if state.get("file"):
            _layout_controls(state, data)
        st.selectbox(
            "Empty number cells",
            list(GAPS),
            format_func=GAPS.__getitem__,
            help="A network cannot take a gap, so each needs a number or its row must go.",
            **bound(state, "gaps", state.get("gaps", "mean")),
        )
        if only(state.params, READING):
            st.button("Undo corrections", on_click=state.change, args=(dict.fromkeys(READING),))
    if data:
        _roles(state, data)


def _layout_controls(state: State, data: Dataset | None) -> None:
    layout = data.layout if data else None
    menus: dict[str, tuple[str, dict[str, Any]]] = {
        "header": ("Header row", {"yes": True, "no": False}),
        "decimal": ("Decimal mark", DECIMAL_MARKS),
    }
    if layout is None or layout.separator:
        menus = {"separator": ("Separator", SEPARATORS), **menus}
        menus["encoding"] = ("Encoding", {name: name for name in ENCODINGS})
    if layout and len(layout.sheets) > 1:
        menus["sheet"] = ("Sheet", {name: name for name in layout.sheets})
    given = reading_of(state.params)
    for name, (label, choices) in menus.items():
        _menu(state, name, label, choices, getattr(given, name), getattr(layout, name, None))


def _menu(
    state: State, name: str, label: str, choices: dict[str, Any], given: Any, found: Any
) -> None:
    words = {value: word for word, value in choices.items()}
    guess = "auto" if given is not None or found is None else f"auto: {words.get(found, found)}"
    current = "" if given is None else words.get(given, str(given))
    st.selectbox(
        label,
        list(dict.fromkeys(["", *choices, current])),
        format_func=lambda word: word or guess,
        accept_new_options=name in ("separator", "encoding"),
        help=ReadOptions.model_fields[name].description,
        **bound(
            state, name, current, lambda word: state.change({name: choices.get(word, word or None)})
        ),
    )


def _roles(state: State, data: Dataset) -> None:
    columns = data.columns
    key = f"roles:{data.digest}:{len(state.rejected)}"

    def edited() -> None:
        roles = dict(reading_of(state.params).roles)
        for index, cells in st.session_state[key]["edited_rows"].items():
            column, role = columns[int(index)], cells["role"]
            if role == "label":
                choose_label(state, data, column.name)
                roles.pop(column.name, None)
                continue
            roles[column.name] = role
            if column.role == "label":
                choose_label(state, data, "")
        state.change({"roles": roles or None})

    st.data_editor(
        {
            "column": [column.name for column in columns],
            "role": [column.role for column in columns],
            "why": [column.reason or "" for column in columns],
            "gaps": [column.missing for column in columns],
        },
        column_config={
            "role": st.column_config.SelectboxColumn(
                "role (click to change)", options=ROLES, required=True
            )
        },
        disabled=["column", "why", "gaps"],
        hide_index=True,
        key=key,
        on_change=edited,
        alt="Each column's role",
    )
