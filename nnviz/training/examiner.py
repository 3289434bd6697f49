"""Measure a network during training, always on the same rows."""

from dataclasses import replace

import numpy as np

from nnviz.basics.arrays import Rows, Vector, seeded_sample
from nnviz.net.calibrate import calibrate, with_batch_statistics
from nnviz.net.network import Network
from nnviz.probe import Probe
from nnviz.training.history import History
from nnviz.training.parameters import has_batch_norm
from nnviz.training.plan import held_out_rows, training_rows
from nnviz.training.score import Score, loss_and_accuracy, totals

SCORED_ROWS, FRAME_ROWS = 2_048, 512
SAMPLE_VALUES = 2**23  # a very wide or deep network is measured on fewer rows


class Examiner:
    """Held-out figures cover every held-out row. The rest come from samples of training rows."""

    def __init__(self, probe: Probe) -> None:
        assert probe.labels is not None
        self._probe, self._labels = probe, probe.labels
        self.training, self._held_out = training_rows(probe), held_out_rows(probe)
        most = min(SCORED_ROWS, max(SAMPLE_VALUES // sum(probe.network.sizes), 64))
        self._scored = self.training[seeded_sample(len(self.training), most)]
        framed = self._scored[seeded_sample(len(self._scored), FRAME_ROWS)]
        self.sample = probe.inputs(framed), self._labels[framed]

    def first_history(self) -> History:
        judged = self._labels[self._held_out if len(self._held_out) else self.training]
        return History(
            training_rows=len(self.training),
            held_out_rows=len(self._held_out),
            scored_rows=len(self._scored),
            frame_rows=len(self.sample[1]),
            majority_share=float(np.bincount(judged).max() / len(judged)),
            scores=(self.score(self._probe.network, 0),),
            frames=(),
        )

    def settled(self, network: Network) -> Network:
        """With each batch norm's mean and variance fixed, from the training rows."""
        if not has_batch_norm(network):
            return network
        x = self._probe.inputs(self._scored)
        return replace(network, layers=calibrate(network.layers, x, with_batch_statistics))

    def score(self, network: Network, epoch: float) -> Score:
        def block_totals(rows: Rows) -> Vector:
            return totals(network, self._probe.inputs(rows), self._labels[rows])

        trained_on, held_out = (
            loss_and_accuracy(self._probe.each_block(block_totals, rows))
            for rows in (self._scored, self._held_out)
        )
        return Score(epoch, *trained_on, *held_out)
