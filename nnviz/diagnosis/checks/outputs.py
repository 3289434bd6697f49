"""Answers that are too sure, or always the same."""

import math

import numpy as np

from nnviz.basics.wording import number, percent
from nnviz.diagnosis.case import MISSIZED, Case, Verdict
from nnviz.diagnosis.checks.inputs import blame_inputs
from nnviz.net.heads import class_scores

EXPLAINED_LOGITS, ANY_LOGITS = 3, 50  # typical sizes; a calm start has about 1
OVERCLAIM = 0.2  # confidence less accuracy, after training
FEWEST_LABELS = 30


def overconfident(case: Case) -> Verdict | None:
    if case.profile.overflow is not None:
        return None
    if case.learned:
        return _surer_than_right(case)
    network, logits, outputs = case.probe.network, case.profile.logits, case.profile.outputs
    classes, confidence = len(outputs.predicted_counts), outputs.mean_confidence or 0
    # Softmax ignores whatever all its logits share.
    size = logits.std if network.head.name == "softmax" else logits.rms
    last = len(network.hidden)
    cause = blame_inputs(case)
    if not cause and case.compounded(0, last) > MISSIZED:
        cause = case.blame_weights(0, last)
    if not cause and any(np.abs(layer.biases).mean() > 1 for layer in network.layers):
        cause = "Large biases decide the answer."
    if confidence < 0.5 + 0.5 / classes or not case.past(
        size, EXPLAINED_LOGITS if cause else ANY_LOGITS
    ):
        return None
    loss = ""
    if outputs.loss is not None:
        calm = math.log(classes) if network.head.name == "softmax" else logits.units * math.log(2)
        loss = f", and its loss is {number(outputs.loss)} where even odds give {number(calm)}"
    fault = f"The network is {percent(confidence)} sure before it has learnt anything{loss}."
    return Verdict.of(
        True, None, fault, cause or f"Its logits are typically {number(size)} in size."
    )


def _surer_than_right(case: Case) -> Verdict | None:
    outputs = case.profile.outputs
    confidence, accuracy = outputs.mean_confidence or 0, outputs.accuracy or 0
    if outputs.labelled < FEWEST_LABELS or confidence - accuracy < OVERCLAIM:
        return None
    fault = (
        f"The network is {percent(confidence)} sure on average, but right on only "
        f"{percent(accuracy)} of rows."
    )
    return Verdict.of(True, None, fault, _doubt_import(case))


def one_class(case: Case) -> Verdict | None:
    if case.profile.overflow is not None or not case.rows_differ:
        return None
    outputs, logits = case.profile.outputs, case.profile.logits
    winner = int(outputs.predicted_counts.argmax())
    share = outputs.predicted_counts[winner] / outputs.rows
    name = repr(case.probe.model.classes[winner][:40])
    fault = f"{percent(share)} of rows get the class {name}"
    if case.learned:
        if share < 0.99 or not outputs.labelled:
            return None
        true_share = outputs.label_counts[winner] / outputs.labelled
        fault += f", though {percent(true_share)} belong to it."
        advice = _doubt_import(case) or "Train for longer, or change the learning rate."
        return Verdict.of(true_share < 0.9, None, fault, advice) if true_share < 0.98 else None
    if share < 0.4 + 0.6 / len(outputs.predicted_counts):
        return None
    if not logits.row_std:
        return Verdict.of(False, None, f"{fault}, because every row has the same logits.")
    means = class_scores(logits.unit_mean[None])[0]
    lead = means[winner] - np.delete(means, winner).mean()
    return Verdict.of(
        False,
        None,
        f"{fault}: random weights give it a head start, which only training removes.",
        f"Its logit leads the others by {number(lead)} on average, and logits vary by "
        f"{number(logits.row_std)} from row to row.",
    )


def _doubt_import(case: Case) -> str:
    if case.probe.network.origin != "imported":
        return ""
    return (
        "Check that the scaling and the order of columns and classes are those it was trained on."
    )


CHECKS = {"overconfident": overconfident, "one-class": one_class}
