"""The diagnosis on Explore: one sentence with its fix, and the rest a click away."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import streamlit as st

from nnviz.app.page import Page, drawn_page
from nnviz.app.text import literal
from nnviz.app.widgets import chart_grid, download_counts
from nnviz.basics.wording import count
from nnviz.charts.compare import overlay_charts
from nnviz.charts.gradients import gradient_charts, gradient_histograms
from nnviz.comparison import Side, pin_text
from nnviz.diagnosis.fixes import trial_work
from nnviz.diagnosis.gradients import measure_gradients
from nnviz.finding import Finding
from nnviz.settings import Settings
from nnviz.sharing.params import NETWORK

TRIED = "tried fix"
USUAL_TRIALS = 4
ICONS = {"problem": ":orange[:material/warning:]", "note": ":gray[:material/info:]"}


@dataclass(frozen=True)
class Tried:
    """The last fix that was applied. It can be undone until something else changes."""

    change: str
    undo: Mapping[str, str | None]
    before: Settings
    after: Settings
    digest: str


@contextmanager
def banner(page: Page) -> Iterator[None]:
    """Say the diagnosis now, and try its fixes only once the charts inside have been sent."""
    findings = page.run.diagnosis
    with st.container(horizontal=True, vertical_alignment="center", key="diagnosis"):
        st.markdown(_headline(findings), width="stretch")
        buttons = st.container(horizontal=True, width="content")
    with st.container():
        _before_and_after(page)
    yield
    with buttons:
        if findings and findings[0].severity == "problem":
            findings = page.cached("findings", lambda: _with_fixes(page))
            _try_button(page, findings[0], "first", type="primary")
        _all_findings(page, findings)


def _with_fixes(page: Page) -> tuple[Finding, ...]:
    with page.state.host.turn(USUAL_TRIALS * trial_work(page.run), "Trying fixes"):
        return page.run.findings


def _headline(findings: tuple[Finding, ...]) -> str:
    if findings and findings[0].severity == "problem":
        return f"{ICONS['problem']} {literal(findings[0].message)}"
    # These notes answer the question that a glance at the charts raises.
    notes = [each.message for each in findings if each.kind in ("squashed-input", "one-class")]
    note = literal(notes[0].split(". ")[0].removesuffix(".") + ".") if notes else ""
    return f":green[:material/check_circle:] No problem found. {note}"


def _all_findings(page: Page, findings: tuple[Finding, ...]) -> None:
    if not findings:
        return
    problems = sum(finding.severity == "problem" for finding in findings)
    amounts = (problems, "problem"), (len(findings) - problems, "note")
    with st.popover(", ".join(count(*each) for each in amounts if each[0])):
        for finding in findings:
            title = finding.kind.replace("-", " ").capitalize()
            st.markdown(f"{ICONS[finding.severity]} **{title}.** {literal(finding.message)}")
            if finding.fix != findings[0].fix:
                _try_button(page, finding, finding.kind)
        if any(finding.fix for finding in findings) and page.run.network.origin == "drawn":
            st.caption("Each fix has been tried on this data, and cleared its problem.")
        elif problems and page.run.network.origin != "drawn":
            st.caption("A change of network would draw new weights, so none is offered for these.")


def _try_button(page: Page, finding: Finding, key: str, **options: Any) -> None:
    if (fix := finding.fix) and (change := _change_text(page.state.settings, fix)):
        label = f"Try: {change}"
        st.button(label, key=f"try:{key}", on_click=_apply, args=(page, fix), **options)


def _change_text(before: Settings, fix: Mapping[str, Any]) -> str:
    after = before.patch(fix)
    return ", ".join(
        f"{str(Settings.model_fields[name].title).lower()} {after.text_of(name)}"
        for name in fix
        if after.text_of(name) != before.text_of(name)
    )


def _apply(page: Page, fix: Mapping[str, Any]) -> None:
    state = page.state
    if fix.keys().isdisjoint(NETWORK):  # it shows only once the network is trained again
        state.change({**fix, "page": "train"})
        return
    before, undo = state.settings, {name: state.params.get(name) for name in fix}
    state.change(fix)
    digest = page.run.data.digest
    st.session_state[TRIED] = Tried(_change_text(before, fix), undo, before, state.settings, digest)


def _before_and_after(page: Page) -> None:
    state = page.state
    tried: Tried | None = st.session_state.get(TRIED)
    if (
        not tried
        or state.active
        or (tried.after, tried.digest) != (state.settings, page.run.data.digest)
    ):
        st.session_state.pop(TRIED, None)
        return
    before = drawn_page(state, page.run.data, tried.before)
    pair = Side.of("before", before.run), Side.of("after", page.run)
    cleared = [kind.replace("-", " ") for kind in pair[0].problems if kind not in pair[1].problems]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**Now with {tried.change}.** Cleared: {', '.join(cleared)}.", width="stretch"
            )
            st.button("Undo", icon=":material/undo:", on_click=state.change, args=(tried.undo,))
            compare = {"pin": pin_text(tried.before), "compare": None, "page": "compare"}
            st.button("Open in Compare", on_click=state.change, args=(compare,))
            st.button("Keep", icon=":material/check:", on_click=st.session_state.pop, args=(TRIED,))
        charts = overlay_charts(pair, most=2)
        chart_grid(charts, "tried", len(charts))


def gradients_and_weights(page: Page) -> None:
    run = page.run
    if run.profile.overflow is not None:
        st.info("The values overflow on the way forward, so there is no gradient to carry back.")
        return
    gradients = page.cached("gradients", lambda: measure_gradients(run), passes=1)
    chart_grid(gradient_charts(gradients), "gradients", 3)
    rows = count(gradients.rows, "row")
    st.caption(
        f"One backward pass on {'a sample of ' if gradients.rows < run.data.rows else ''}{rows}. "
        + ("" if gradients.labelled else "With no label, each row is given a class in turn. ")
        + "A layer with a far smaller gradient than the others barely learns."
    )
    download_counts("gradients.csv", lambda: gradient_histograms(gradients))
