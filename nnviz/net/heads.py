"""From the last layer's logits to class probabilities, the loss and its gradient."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Indices, Matrix, Vector
from nnviz.net.activations import sigmoid


@dataclass(frozen=True)
class Head:
    name: str
    units: Callable[[int], int]  # output units for a number of classes
    probabilities: Callable[[Matrix], Matrix]  # (n, units) logits -> (n, classes)
    loss: Callable[[Matrix, Indices], Vector]  # each row's cross-entropy

    def loss_gradient(self, logits: Matrix, labels: Indices) -> Matrix:
        """d(mean loss)/d(logits). For both heads it is probability minus target."""
        error = self.probabilities(logits)
        error[np.arange(len(labels)), labels] -= 1
        return error[:, -logits.shape[1] :] / len(labels)


def class_scores(logits: Matrix) -> Matrix:
    """A logit for each class. A single unit scores the second class against a fixed 0."""
    return np.hstack([np.zeros_like(logits), logits]) if logits.shape[1] == 1 else logits


def predicted_classes(logits: Matrix) -> Indices:
    """Taken from the logits, since large ones all round to a probability of 1."""
    return np.asarray(class_scores(logits).argmax(axis=1))


def softmax(logits: Matrix) -> Matrix:
    # Subtracting the largest logit changes nothing, and keeps exp from overflowing.
    powers: Matrix = np.exp(logits - logits.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def _softmax_loss(logits: Matrix, labels: Indices) -> Vector:
    shifted = logits - logits.max(axis=1, keepdims=True)
    loss: Vector = np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(labels)), labels]
    return loss


def _sigmoid_scores(logits: Matrix) -> Matrix:
    return sigmoid(np.hstack([-logits, logits]) if logits.shape[1] == 1 else logits)


def _sigmoid_loss(logits: Matrix, labels: Indices) -> Vector:
    """Binary cross-entropy, summed over the units."""
    target_logit = class_scores(logits)[np.arange(len(labels)), labels]
    loss: Vector = np.logaddexp(0, logits).sum(axis=1) - target_logit
    return loss


HEADS = {
    "softmax": Head("softmax", lambda classes: classes, softmax, _softmax_loss),
    "sigmoid": Head(
        "sigmoid", lambda classes: 1 if classes == 2 else classes, _sigmoid_scores, _sigmoid_loss
    ),
}
