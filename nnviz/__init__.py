"""See inside a feed-forward neural network, on your own data."""

from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.errors import InputError
from nnviz.pipeline.result import Run
from nnviz.pipeline.run import run
from nnviz.pipeline.train import train

__all__ = ["Dataset", "InputError", "Run", "load", "run", "train"]
