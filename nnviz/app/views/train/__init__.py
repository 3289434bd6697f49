"""Train the network on show, and watch every layer change."""

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.practice import practice_for, was_live
from nnviz.app.text import literal
from nnviz.app.training import Job, steady_charts, watch
from nnviz.app.views.train.controls import buttons, finding_box, setting_controls
from nnviz.app.views.train.panels import layer_charts, map_charts, view_controls
from nnviz.app.widgets import download_table
from nnviz.basics.wording import count, percent
from nnviz.charts.curves import accuracy_chart, loss_chart
from nnviz.charts.timeline import timeline_counts
from nnviz.training.history import History


def show(page: Page) -> None:
    state, live = page.state, was_live()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        actions = st.container(horizontal=True, width="content", gap="xsmall")
        practice = None
        try:
            practice = practice_for(page)
        finally:  # a setting that is refused must stay within reach
            setting_controls(page, practice, live)
    with actions:
        buttons(page, practice, live)
    job = practice.job
    settled = _settled_history(page, job)
    status = st.container()
    with st.container():
        for finding in () if live else settled.findings:
            finding_box(page, practice, finding)
    if settled.stop and not settled.frames:  # it overflowed before the first update
        return
    curves = st.container()
    view = view_controls(page, job.trainer, settled, live)
    until = job.until if live else practice.next_stop(state) if not settled.steps else 0

    def draw() -> None:
        history = job.history if live else settled
        status.markdown(literal(_status(job, history, live)))
        chosen = len(history.frames) - 1 if live else view.frame
        boundary, units = map_charts(job.trainer, history, chosen, view)
        figures = [make({"": history}, until=until) for make in (loss_chart, accuracy_chart)]
        with curves:
            steady_charts([*figures, *boundary], "curves", live=live)
            if units:
                steady_charts(units, "units", live=live)
        for key, row in layer_charts(job.trainer, history, chosen, view).items():
            steady_charts(row, key, live=live)

    # After the first update, the rest of the page must stop saying "untrained".
    watch([job], draw, live=live, outdated=lambda: job.history.steps > 0 and not practice.kept)
    st.caption(_sampling(settled))
    download_table("Counts (CSV)", "timeline.csv", lambda: timeline_counts(job.history.frames))


def _settled_history(page: Page, job: Job) -> History:
    """The run on show has a score for its very weights, even if paused within an epoch."""
    kept = page.run.history
    return kept if kept and not job.history.stop else job.history


def _status(job: Job, history: History, live: bool) -> str:
    epoch, score = int(job.trainer.epoch), history.latest
    if live and job.place > 1:
        return f"Epoch {epoch:,} of {job.until:,.0f}. The server is busy, so you are taking turns."
    if not history.steps and not live:
        if history.stop:
            return "Training stopped before its first sound update."
        held_out = count(history.held_out_rows, "row")
        return (
            f"Ready to train on {count(history.training_rows, 'row')}, with {held_out} held out "
            "to judge it by."
        )
    stage = f"Trained for {count(epoch, 'epoch')}"
    if live or epoch < job.until:
        stage = f"{'Training' if live else 'Stopped' if history.stop else 'Paused'} at epoch "
        stage += f"{epoch:,} of {job.until:,.0f}"
    if not score.epoch:
        return f"{stage}."
    accuracy, rows = (
        (score.holdout_accuracy, count(history.held_out_rows, "held-out row"))
        if history.held_out_rows
        else (score.accuracy, "the training rows (none are held out)")
    )
    return (
        f"{stage}: {percent(accuracy, 1)} right on {rows}. Always naming the commonest class "
        f"gets {percent(history.majority_share, 1)}."
    )


def _sampling(history: History) -> str:
    uses = {"Training curves": history.scored_rows, "The layers' charts": history.frame_rows}
    samples = [
        f"{what} come from a fixed sample of {rows:,} training rows."
        for what, rows in uses.items()
        if rows < history.training_rows
    ]
    ridges = (
        "Each ridge is scaled to its own tallest bin, and leaves out exact zeros. "
        "A layer too narrow for ridges is drawn as bands."
    )
    return " ".join([*samples, "Everything is measured with dropout off.", ridges])
