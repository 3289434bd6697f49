import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn


@pytest.fixture
def rows():
    return np.random.default_rng(0).normal(0, 2, (40, 4)).astype(np.float32)


@pytest.fixture
def shaken():
    """A Sequential whose every figure, the norms' too, is away from its starting value."""

    def build(*modules):
        torch.manual_seed(0)
        network = nn.Sequential(*modules)
        for name, values in network.state_dict().items():
            if values.is_floating_point():
                values.uniform_(0.3, 2) if "var" in name else values.normal_(0, 0.6)
        return network.eval()

    return build


@pytest.fixture
def oracle():
    """What PyTorch gives for a network that ends in logits, as a column for each class."""

    def probabilities(network, x):
        logits = network(torch.tensor(np.asarray(x, np.float32))).detach()
        if logits.shape[1] == 1:
            return torch.hstack([-logits, logits]).sigmoid().numpy()
        return logits.softmax(1).numpy()

    return probabilities


@pytest.fixture
def exported(tmp_path):
    def export(network, shape=(1, 4), dynamo=False, **options):
        path = tmp_path / "model.onnx"
        with warnings.catch_warnings(action="ignore"):
            example = (torch.zeros(shape),)
            torch.onnx.export(network, example, path, dynamo=dynamo, verbose=False, **options)
        return path

    return export


@pytest.fixture
def customers():
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "customer_id": [f"c{i}" for i in range(120)],
            "plan": random.choice(["gold", "basic", "Trial"], 120),
            "age": random.integers(18, 80, 120),
            "paperless": random.choice(["Yes", "No"], 120),
            "spend": random.gamma(2, 300, 120).round(2),
            "churn": random.choice(["stay", "leave"], 120),
        }
    )
