"""Tell from the curves when a network has begun to learn its training rows by heart."""

from collections.abc import Sequence

from nnviz.basics.wording import count, number, percent
from nnviz.finding import Finding
from nnviz.training.score import Score

RISE_SHARE, RISE = 0.05, 0.03  # the held-out loss must be above its best by both of these
ACCURACY_GAP, WIDE_GAP, HARMFUL_RISE = 0.05, 0.2, 1.5  # these make it a problem, and not a note


def overfit(epochs: Sequence[Score], held_out_rows: int) -> Finding | None:
    scored = [(score.holdout_loss, score) for score in epochs if score.holdout_loss is not None]
    if len(scored) < 3:
        return None
    lowest, best = min(scored, key=lambda pair: pair[0])
    now, last = scored[-1]
    # One bad epoch is noise, so the rise must have lasted. Few held-out rows are noisy too.
    lasting = min(loss for loss, _ in scored[-2:])
    if lasting - lowest < max((RISE_SHARE + held_out_rows**-0.5) * lowest, RISE):
        return None
    if last.loss is None or best.loss is None or last.loss >= min(best.loss, now):
        return None
    gap = (last.accuracy or 0) - (last.holdout_accuracy or 0)
    worse = (last.holdout_accuracy or 0) < (best.holdout_accuracy or 0) - 0.01
    harmful = gap >= ACCURACY_GAP and (worse or gap >= WIDE_GAP or lasting > HARMFUL_RISE * lowest)
    message = (
        f"The network is overfitting: held-out loss rose from {number(lowest)} at epoch "
        f"{best.epoch:,.0f} to {number(now)} while training loss fell. It gets "
        f"{percent(last.accuracy)} of training rows right and {percent(last.holdout_accuracy)} of "
        f"held-out rows. Train for {count(int(best.epoch), 'epoch')}, "
        "or add dropout or weight decay."
    )

    # The same settings retrace the same curve, so this run is itself the trial of the fix.
    fix = {"epochs": int(best.epoch)}
    return Finding("overfit", "problem" if harmful else "note", None, message, fix)
