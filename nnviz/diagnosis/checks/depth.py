"""Signals that fade or grow from layer to layer, on the way forward or on the way back.

Narrow layers drift by luck, so a drift is a problem early only where the weights' size explains it.
"""

import math

import numpy as np

from nnviz.basics.wording import number
from nnviz.diagnosis.case import MISSIZED, Case, Verdict
from nnviz.diagnosis.checks.inputs import blame_inputs

EXPLAINED_DRIFT, EXPLAINED_GRADIENT_DRIFT = 3, 100
NOTABLE_DRIFT, ANY_DRIFT = 30, 500
HUGE, TINY = 1e3, 1e-6  # for a layer's values, whatever the layers before it held


def vanishing(case: Case) -> Verdict | None:
    # Sigmoid's values stay near 0.5 as its signal fades, so look at what differs between rows.
    spreads = [s.a.row_std if case.rows_differ else s.a.rms for _, s in case.hidden]
    if not spreads or not spreads[0]:
        return None
    index = int(np.argmin(spreads))
    fall = _ratio(spreads[0], spreads[index])
    explained = case.compounded(1, index) < 1 / MISSIZED
    serious = case.past(fall, EXPLAINED_DRIFT if explained else ANY_DRIFT)
    measure = "spread between rows" if case.rows_differ else "typical size"
    if serious or fall > NOTABLE_DRIFT:
        fault = (
            f"The signal fades with depth: its {measure} falls from {number(spreads[0])} in "
            f"layer 1 to {number(spreads[index])} in layer {index + 1}."
        )
        return Verdict.of(serious, index, fault, _why_it_fades(case, index))
    if spreads[0] < TINY and not case.learned:
        fault = f"The signal is lost at once: its {measure} is {number(spreads[0])} in layer 1."
        return Verdict.of(True, 0, fault, case.blame_weights(0, 0))
    return None


def exploding(case: Case) -> Verdict | None:
    sizes = [stats.a.rms for _, stats in case.hidden]
    if not sizes or not sizes[0]:
        return None
    index = int(np.argmax(sizes))
    explained = case.compounded(1, index) > MISSIZED
    # Growth that only makes up for a faint first layer does no harm.
    rise = sizes[index] / sizes[0] if sizes[index] > EXPLAINED_DRIFT else 1
    serious = case.past(rise, EXPLAINED_DRIFT if explained else ANY_DRIFT)
    if serious or (rise > NOTABLE_DRIFT and sizes[0] < HUGE):
        fault = (
            f"The signal grows with depth: its typical size rises from {number(sizes[0])} in "
            f"layer 1 to {number(sizes[index])} in layer {index + 1}."
        )
        return Verdict.of(serious, index, fault, case.blame_weights(1, index))
    if case.past(sizes[0], HUGE):
        fault = f"Layer 1's values are typically {number(sizes[0])} in size, where about 1 is best."
        return Verdict.of(
            not case.learned, 0, fault, blame_inputs(case) or case.blame_weights(0, 0)
        )
    return None


def overflow(case: Case) -> Verdict | None:
    if (index := case.profile.overflow) is None:
        return None
    hidden = index < len(case.profile.hidden)
    return Verdict.of(
        True,
        index,
        f"Values overflow in {f'layer {index + 1}' if hidden else 'the output layer'}: they pass "
        "3.4e38, the largest float32, so nothing from there on is a result.",
        blame_inputs(case) or case.blame_weights(0, index),
    )


def vanishing_gradient(case: Case) -> Verdict | None:
    if not (sizes := case.gradient_sizes) or not sizes[-1]:
        return None
    last = len(sizes) - 1
    fall = _ratio(sizes[-1], sizes[0])
    explained = case.compounded(1, last) < 1 / MISSIZED
    serious = case.past(fall, EXPLAINED_GRADIENT_DRIFT if explained else ANY_DRIFT)
    if not serious and not fall > NOTABLE_DRIFT:
        return None
    fault = (
        f"The gradient is {number(fall)} times smaller in layer 1 than in layer {last + 1}, so "
        f"the first layers learn {'almost nothing' if serious else 'slowly'}."
        if sizes[0]
        else "No gradient reaches layer 1, so it cannot learn."
    )
    return Verdict.of(serious, 0, fault, _why_it_fades(case, last))


def exploding_gradient(case: Case) -> Verdict | None:
    if not (sizes := case.gradient_sizes) or not sizes[-1]:
        return None
    last = len(sizes) - 1
    rise = sizes[0] / sizes[-1] if math.isfinite(sizes[0]) else math.inf
    explained = case.compounded(1, last) > MISSIZED
    serious = case.past(rise, EXPLAINED_GRADIENT_DRIFT if explained else ANY_DRIFT)
    if not serious and not rise > NOTABLE_DRIFT:
        return None
    fault = (
        f"The gradient is {number(rise)} times larger in layer 1 than in layer {last + 1}, so no "
        "one learning rate suits both."
        if math.isfinite(rise)
        else "The gradient overflows on its way back to layer 1."
    )
    return Verdict.of(serious, 0, fault, case.blame_weights(1, last) if explained else "")


def _ratio(larger: float, smaller: float) -> float:
    return larger / smaller if smaller else math.inf


def _why_it_fades(case: Case, last: int) -> str:
    if case.compounded(1, last) < 1 / MISSIZED:
        return case.blame_weights(1, last)
    for layer, _ in case.hidden[1 : last + 1]:
        z = np.zeros((1, 1), np.float32)
        slope = layer.activation.slope(z, layer.activation.apply(z)).item()
        if 0.1 < slope < 0.9:
            name = layer.activation.name
            return f"Each {name} layer multiplies it by a slope of only about {number(slope)}."
    return ""


CHECKS = {
    "overflow": overflow,
    "vanishing": vanishing,
    "exploding": exploding,
    "vanishing-gradient": vanishing_gradient,
    "exploding-gradient": exploding_gradient,
}
