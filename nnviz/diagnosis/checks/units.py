"""Units that cannot learn: identical, saturated or dead."""

import math

import numpy as np

from nnviz.basics.wording import count, number, percent
from nnviz.diagnosis.case import Case, Verdict
from nnviz.diagnosis.checks.inputs import blame_inputs
from nnviz.measure.profile import LayerStats
from nnviz.net.network import Layer

SATURATED, SATURATED_AFTER_TRAINING = 0.25, 0.85  # shares of a layer's values
DEAD_FOR_A_REASON, DEAD_AFTER_TRAINING = 0.2, 0.5  # shares of a layer's units
FADED = 1e-20  # a signal this small is about to round to 0


def symmetric(case: Case) -> Verdict | None:
    network = case.probe.network
    for index, layer in enumerate(network.hidden):
        weights = layer.weights
        # One row settles it for nearly every network, without a look at the rest.
        if np.ptp(weights[0]) or (weights != weights[:, :1]).any():
            continue
        if not weights.any():
            fault = f"Every weight in layer {index + 1} is 0, so its units ignore the data."
        elif layer.units > 1 and len(weights) > 1:
            fault = f"All {layer.units:,} units of layer {index + 1} have the same weights."
        else:
            continue
        effect = "Units that start alike get the same updates, so training cannot tell them apart."
        return Verdict.of(True, index, fault, effect)
    if not network.hidden and not network.layers[0].weights.any():
        fault = "Every weight is 0, so every row gets the same answer."
        return Verdict.of(False, None, fault, "With no hidden layer, training still works.")
    return None


def saturated(case: Case) -> Verdict | None:
    shares = [stats.a.saturated_share for _, stats in case.hidden]
    # In a narrow layer, one unit's luck is a large share.
    many = [
        index
        for index, (layer, _) in enumerate(case.hidden)
        if case.past(shares[index], SATURATED + 0.5 / layer.units)
    ]
    if not many:
        return None
    index = max(many, key=shares.__getitem__) if case.learned else many[0]
    layer, stats = case.hidden[index]
    return Verdict.of(
        not case.learned or shares[index] > SATURATED_AFTER_TRAINING,
        index,
        f"Layer {index + 1} is {percent(shares[index])} saturated: those values lie where "
        f"{layer.activation.name} is flat and passes almost no gradient.",
        blame_inputs(case)
        or _blame_biases(layer, stats)
        or (case.weight_sizes[index] > 1 and case.blame_weights(index, index))
        or f"Its sums are typically {number(stats.z.rms)} in size.",
    )


def dead_units(case: Case) -> Verdict | None:
    if not case.rows_differ:
        return None
    verdicts = [_dead_in(case, index) for index in range(len(case.hidden))]
    found = [(verdict, share) for verdict, share in verdicts if verdict]
    problems = [verdict for verdict, _ in found if verdict.severity == "problem"]
    if problems or not found:
        return next(iter(problems), None)
    return max(found, key=lambda each: each[1])[0]


def _dead_in(case: Case, index: int) -> tuple[Verdict | None, float]:
    layer, stats = case.hidden[index]
    dead = stats.a.unit_dead & (stats.z.unit_high <= 0)
    if layer.activation.saturates or not dead.any():
        return None, 0.0
    if index and case.hidden[index - 1][1].a.rms < FADED and layer.weights.any():
        return None, 0.0  # nothing reaches them, and the cause lies in the layers before
    share = float(dead.mean())
    # These would fire but for a bias that no row comes near to overcoming.
    held_down = dead & (layer.biases < -2 * stats.z.unit_std) & (stats.z.unit_high > layer.biases)
    cause = ""
    if case.past(held_down.mean(), DEAD_FOR_A_REASON + 0.5 / layer.units):
        cause = (
            f"Biases near {number(float(np.median(layer.biases[held_down])))} keep them below 0."
        )
    elif index == 0 and case.past(share, DEAD_FOR_A_REASON + 0.5 / layer.units):
        cause = blame_inputs(case)
    # With depth, rows come to look alike, and each unit is on or off by the toss of a coin.
    by_chance = DEAD_AFTER_TRAINING if case.learned else 0.5 + 1.75 / math.sqrt(layer.units)
    serious = bool(cause) or share == 1 or share > by_chance
    if not serious:
        cause = "Some always are, and the other units make up for them."
    amount = int(dead.sum())
    fault = (
        f"{amount:,} of {count(layer.units, 'unit')} in layer {index + 1} "
        f"{'is' if amount == 1 else 'are'} dead: 0 for every row, with no gradient to learn from."
    )
    return Verdict.of(serious, index, fault, cause), share


def _blame_biases(layer: Layer, stats: LayerStats) -> str:
    size = math.sqrt(np.square(layer.biases, dtype=np.float64).mean())
    if layer.norm or size < 0.7 * stats.z.rms:
        return ""
    return f"Its biases, typically {number(size)} in size, outweigh the data."


CHECKS = {"symmetric": symmetric, "saturated": saturated, "dead-units": dead_units}
