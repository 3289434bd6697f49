"""The buttons and settings that steer training."""

import math
from typing import Any

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.practice import Practice, reset, revive
from nnviz.app.state import State
from nnviz.app.text import literal
from nnviz.app.widgets import bound, described
from nnviz.basics.wording import number
from nnviz.finding import Finding
from nnviz.settings import CHOICES

WATCHING_SECONDS = 3.0  # a small table would be done before the first redraw
STEP_PATIENCE = 0.4  # an epoch quicker than this is shown at once, with no live view


def buttons(page: Page, practice: Practice, live: bool) -> None:
    state, begun = page.state, practice.job.history.steps > 0

    def go() -> None:
        revive(page, practice)
        slowly = state.get("speed") != "full"
        practice.job.go(practice.next_stop(state), WATCHING_SECONDS if slowly else 0)

    def step() -> None:
        revive(page, practice)
        practice.job.go(math.floor(practice.job.trainer.epoch) + 1)
        practice.job.wait(STEP_PATIENCE)

    main: dict[str, Any] = {"type": "primary", "width": 104}
    if live:
        st.button("Pause", icon=":material/pause:", on_click=practice.job.pause, **main)
    else:
        st.button(
            "Continue" if begun else "Start", icon=":material/play_arrow:", on_click=go, **main
        )
    st.button(
        "Step",
        icon=":material/skip_next:",
        help="Train for one epoch.",
        disabled=live,
        on_click=step,
    )
    st.button(
        "Reset",
        icon=":material/replay:",
        help="Go back to the starting weights. The trained ones are set aside, not lost.",
        disabled=not (begun or live),
        on_click=reset,
        args=(state, practice),
    )


def setting_controls(page: Page, practice: Practice | None, live: bool) -> None:
    state = page.state
    suited = practice.job.trainer.start.settings if practice else None
    for name in "epochs", "batch_size":
        automatic = f"auto: {getattr(suited, name):,}" if suited else "auto"
        _number(state, name, live, placeholder=automatic)
    st.selectbox(
        **described("optimizer"),
        options=list(CHOICES["optimizer"]),
        disabled=live,
        width=120,
        **bound(state, "optimizer", state.settings.optimizer),
    )
    _number(state, "learning_rate", live)
    with st.popover("More"):
        _number(state, "weight_decay", live, width=220)
        _number(state, "dropout", live, width=220)
        split = page.run.history is not None or page.run.held_out is not None
        _number(state, "holdout", live or split, width=220)
        st.toggle(
            "Full speed",
            help="Small tables train in a blink, so they are slowed down for you to watch.",
            disabled=live,
            **bound(
                state,
                "speed",
                state.get("speed") == "full",
                lambda on: state.change({"speed": "full" if on else None}),
            ),
        )


def finding_box(page: Page, practice: Practice, finding: Finding) -> None:
    state, fix = page.state, finding.fix
    if fix == {"learning_rate": state.settings.learning_rate}:  # the advice has been taken
        return

    def start_again() -> None:
        reset(state, practice)
        state.change(fix or {})

    words, action = st.columns([5, 1], vertical_alignment="center")
    (words.warning if finding.severity == "problem" else words.info)(literal(finding.message))
    with action:
        if fix and "learning_rate" in fix:
            st.button(f"Use {number(fix['learning_rate'])}", on_click=state.change, args=(fix,))
        elif fix:
            st.button(
                f"Reset, and stop at {fix['epochs']:,}",
                help="The weights that you have now are set aside, not lost.",
                on_click=start_again,
            )


def _number(
    state: State, name: str, disabled: bool, placeholder: str = "", width: int = 112
) -> None:
    """Clearing the box brings back the default."""
    text = (
        state.rejected[name][0]
        if name in state.rejected
        else state.settings.as_text().get(name, "")
    )
    st.text_input(
        **described(name),
        placeholder=placeholder,
        disabled=disabled,
        width=width,
        **bound(state, name, text, lambda typed: state.change({name: typed.strip() or None})),
    )
