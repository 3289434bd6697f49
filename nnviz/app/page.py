"""What a view is given: the visitor's state, the run on show, and a cache for work on it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

from nnviz.app.cache import Owner
from nnviz.app.state import State
from nnviz.data.dataset import Dataset
from nnviz.model import draw_model, pass_work
from nnviz.pipeline.result import Run
from nnviz.settings import Settings
from nnviz.sharing.params import NETWORK

T = TypeVar("T")


@dataclass(frozen=True)
class Page:
    state: State
    run: Run
    owner: Owner
    key: Hashable  # the same for the same data and weights

    def cached(
        self, name: Hashable, work: Callable[[], T], passes: float = 0, doing: str = "Measuring"
    ) -> T:
        """The result of `work`, kept for this run under `name`.

        `passes` is about how many passes over the rows it costs, which decides whether it queues.
        """

        def in_turn() -> T:
            cost = passes * pass_work(self.run.network.sizes, self.run.data.rows)
            with self.state.host.turn(cost, doing):
                return work()

        return self.state.host.cache.get(self.owner, (self.key, name), in_turn)


def current_page(state: State, data: Dataset) -> Page:
    kept = state.active
    if kept is None or not kept.is_for(data, state.params):
        state.active = None
        return drawn_page(state, data, state.settings)
    page = Page(state, kept.run, kept.share or state.id, kept.id)
    page.cached("measured", lambda: _measure(kept.run).data.rows, passes=1)
    return page


def drawn_page(state: State, data: Dataset, settings: Settings) -> Page:
    """Its run holds the network's settings alone; those for training are in `state.settings`."""
    host = state.host
    settings = Settings().patch({name: getattr(settings, name) for name in NETWORK})
    owner = state.owner
    key = (data.name, data.digest, settings)

    def work() -> Run:
        inputs = data.numbers.shape[1] + sum(len(c.values) for c in data.categories.values())
        sizes = (inputs, *settings.hidden, len(data.classes) or settings.classes)
        # Drawing a weight takes as long as passing a few hundred rows through it.
        with host.turn(pass_work(sizes, data.rows + 500), "Running the network"):
            run = Run(data, settings, draw_model(data, settings, host.limits), host.limits)
            # The inputs do not depend on the network, so other networks can use their figures.
            same_inputs = ("inputs", data.digest, settings.scaling)
            vars(run)["input_stats"] = host.cache.get(owner, same_inputs, lambda: run.input_stats)
            return _measure(run)

    return Page(state, host.cache.get(owner, key, work), owner, key)


def _measure(run: Run) -> Run:
    """Take the passes now, while this job has its turn."""
    _ = run.profile, run.input_stats
    return run
