from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import nnviz
from nnviz.inside.attribution import attribute, by_column
from nnviz.inside.cells import Cells
from nnviz.inside.editing import edited
from nnviz.inside.follow import Neuron, follow, normalised, softmax_powers, terms
from nnviz.inside.naming import weight_name
from nnviz.inside.pictures import input_picture, row_picture
from nnviz.inside.wiring import columns_of, wires_between


def journey_of(run, row=0, **typed):
    return follow(run.network, Cells(run, row, typed).inputs())


def reordered(run):
    """The same model, taking its inputs backwards."""
    order = tuple(reversed(range(run.network.sizes[0])))
    first, *rest = run.network.layers
    layers = (replace(first, weights=first.weights[::-1].copy()), *rest)
    model = replace(
        run.model,
        network=replace(run.network, layers=layers),
        preprocessor=replace(run.model.preprocessor, order=order),
    )
    return replace(run, model=model)


@pytest.mark.parametrize("norm", ["none", "layer", "batch"])
def test_the_working_leads_to_the_logits_of_pytorch(norm, torch_logits):
    run = nnviz.run("wine", hidden="40,5", activation="tanh", norm=norm, bias_std=0.5)
    journey = journey_of(run, 7)
    expected = torch_logits(run.network, torch.tensor(run.inputs()[7:8]).double())[0]
    assert journey.logits == pytest.approx(expected.numpy(), abs=1e-5)
    powers = softmax_powers(journey.logits)[1]
    assert powers / powers.sum() == pytest.approx(expected.softmax(0).numpy(), abs=1e-5)
    for neuron in Neuron(0, 39), Neuron(1, 2), Neuron(2, 1):
        found = terms(journey, neuron, 6)
        total = found.inputs @ found.weights + found.others_sum
        assert journey.weighted_sums(neuron.layer)[neuron.unit] == pytest.approx(total, abs=1e-5)
        total += run.network.layers[neuron.layer].biases[neuron.unit]
        if working := normalised(journey, neuron):
            total = working.gain * (total - working.mean) / working.spread + working.shift
        assert journey.steps[neuron.layer].z[0, neuron.unit] == pytest.approx(total, abs=1e-5)


def test_a_sum_that_cancels_on_paper_is_zero():
    run = nnviz.run("worked-2-2-2", preset="worked-2-2-2")
    network = edited(edited(run.network, Neuron(0, 0), 0, 0.6), Neuron(0, 0), 1, -0.72)
    assert follow(network, run.inputs()).steps[0].z[0, 0] == 0


def test_a_journey_stops_before_an_overflow():
    journey = journey_of(nnviz.run("wine", hidden="8x6", gain=1e10))
    assert len(journey.steps) == 3
    assert all(np.isfinite(step.z).all() for step in journey.steps)


@pytest.mark.parametrize("arrange", [lambda run: run, reordered])
def test_typing_another_rows_cells_gives_that_rows_result(arrange):
    plain = nnviz.run("penguins")
    run = arrange(plain)
    for other in 3, 200:  # the first is nearly all gaps
        typed = {name: Cells(run, other, {})[name] for name in run.model.preprocessor.sources}
        cells = Cells(run, 0, typed)
        expected = plain.probabilities().iloc[other].to_numpy()
        assert follow(run.network, cells.inputs()).probabilities == pytest.approx(
            expected, abs=1e-5
        )
        steps = [cells.scaling(position) for position in range(run.network.sizes[0])]
        by_hand = [(step.value - step.offset) / step.spread for step in steps]
        assert by_hand == pytest.approx(run.inputs()[other], abs=1e-5)


@pytest.mark.parametrize(
    "settings",
    [{"activation": "tanh"}, {"activation": "gelu", "norm": "layer"}, {"norm": "batch"}],
)
def test_pushes_are_pytorchs_integrated_gradients(settings, torch_logits):
    run = nnviz.run("wine", bias_std=0.3, **settings)
    journey, average = journey_of(run, 5), run.inputs().mean(axis=0, dtype=np.float64)
    found = attribute(run.network, journey.x, average, journey.winner)
    along = (np.arange(4000)[:, None] + 0.5) / 4000
    path = torch.tensor(average + along * (journey.x - average), requires_grad=True)
    logits = torch_logits(run.network, path)
    lead = logits[:, journey.winner] - (logits.sum(1) - logits[:, journey.winner]) / 2
    lead.sum().backward()
    expected = path.grad.mean(0).numpy() * (journey.x - average)
    assert found.pushes == pytest.approx(expected, abs=0.03 * np.abs(expected).max())
    assert (found.head_start, found.lead) == pytest.approx(lead[[0, -1]].tolist(), abs=0.01)
    assert found.adds_up


def test_a_single_unit_is_pushed_towards_whichever_class_wins():
    run = nnviz.run("xor", hidden="none", output="sigmoid")
    x, weights = run.inputs()[0], run.network.layers[0].weights[:, 0]
    for winner, sign in (0, -1), (1, 1):
        pushes = attribute(run.network, x, np.zeros(2), winner).pushes
        assert pushes == pytest.approx(sign * x * weights)


def test_a_category_column_has_one_push():
    names, pushes = by_column(np.array([1.0, 2.0, 4.0]), ("sex", "age", "sex"))
    assert (names, pushes.tolist()) == (["sex", "age"], [5, 2])


def test_an_edit_leaves_the_original_alone():
    network = nnviz.run("iris").network
    before = network.layers[1].weights.copy()
    changed = edited(edited(network, Neuron(1, 4), 2, 7.0), Neuron(1, 4), None, -1.0)
    assert (network.layers[1].weights == before).all()
    assert np.argwhere(changed.layers[1].weights != before).tolist() == [[2, 4]]
    assert (changed.layers[1].biases[4], changed.origin) == (-1, "edited")
    with pytest.raises(nnviz.InputError, match="cannot be 1e"):
        edited(network, Neuron(0, 0), 0, 1e39)


def test_the_eight_weights_have_their_textbook_names():
    network = nnviz.run("worked-2-2-2", preset="worked-2-2-2").network
    pairs = [(layer, source, unit) for layer in (0, 1) for source in (0, 1) for unit in (0, 1)]
    names = [weight_name(network, Neuron(layer, unit), source) for layer, source, unit in pairs]
    assert names == [f"w{n}" for n in range(1, 9)]


def test_weights_land_on_their_own_pixels_in_any_input_order():
    run = reordered(nnviz.run("digits", hidden="2", scaling="none"))
    expected = run.data.numbers[9].reshape(28, 28)
    assert (input_picture(run, run.inputs()[9]) == expected).all()
    assert (row_picture(run, run.data.numbers[9]) == expected).all()


def test_a_diagram_of_a_huge_layer_is_bounded_and_has_the_chosen_neuron():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 5))).add_prefix("x")
    journey = journey_of(nnviz.run(table, hidden="5000"))
    chosen = Neuron(0, int(np.flatnonzero(journey.steps[0].a[0] == 0)[-1]))
    inputs, hidden, _ = columns_of(journey, chosen)
    assert len(hidden.units) < 1000
    assert {hidden.units[w.end] for w in wires_between(journey, inputs, hidden, chosen)} == {
        chosen.unit
    }
