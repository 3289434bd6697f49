"""Several networks on the same data, side by side: a pinned run, or every value of one setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from nnviz.basics.arrays import Indices, seeded_sample
from nnviz.basics.wording import number, percent
from nnviz.data.scaling import SCALERS
from nnviz.diagnosis.case import Case
from nnviz.diagnosis.checks import examine
from nnviz.diagnosis.fixes import trial_work
from nnviz.measure.profile import Profile
from nnviz.measure.stats import Stats
from nnviz.model import draw_model, pass_work
from nnviz.net.activations import ACTIVATIONS, Activation
from nnviz.probe import Probe
from nnviz.results.summary import resolved_settings
from nnviz.results.tables import ORIGINS
from nnviz.settings import Settings
from nnviz.sharing.params import NETWORK

PINNED = tuple(name for name in NETWORK if name != "preset")  # a preset is only other settings
SEEDS = 20
SWEEPS: dict[str, Sequence[str]] = {
    "scaling": tuple(SCALERS),
    "init": ("he", "lecun", "glorot", "orthogonal", "lsuv", "normal", "zeros"),
    "activation": tuple(ACTIVATIONS),
    "seed": tuple(map(str, range(SEEDS))),
}
SWEEP_WORK = 300_000_000_000  # multiply-adds: a few seconds. Past it, a sweep takes a sample.
FEWEST_ROWS = 200


@dataclass(frozen=True, eq=False)
class Side:
    """What a comparison needs of one network. It keeps no weights, so twenty are cheap to hold."""

    name: str
    inputs: Stats
    profile: Profile
    activations: tuple[Activation, ...]
    problems: tuple[str, ...]  # their kinds, root cause first

    @classmethod
    def of(cls, name: str, probe: Probe, rows: Indices | None = None) -> Self:
        whole = rows is None
        profile = probe.profile if whole else probe.profile_of(rows)
        findings = examine(Case(probe, profile))
        return cls(
            name,
            probe.input_stats if whole else probe.input_stats_of(rows),
            profile,
            tuple(layer.activation for layer in probe.network.hidden),
            tuple(finding.kind for finding in findings if finding.severity == "problem"),
        )


def pin_text(settings: Settings) -> str:
    """Every setting is written out, so that a link keeps its meaning if a default changes."""
    return " ".join(f"{name}={settings.text_of(name)}" for name in PINNED)


def read_pin(text: str) -> Settings:
    pairs = (part.partition("=") for part in text.split())
    return Settings().patch({name: value for name, _, value in pairs})


def differences(first: Probe, second: Probe) -> list[tuple[str, str, str]]:
    """The title of each setting that differs, and its two values."""
    one, other = _described(first), _described(second)
    return [(title, one[title], other[title]) for title in one if one[title] != other[title]]


def same_draws(first: Probe, second: Probe) -> bool:
    """Whether both networks were shaped from the very same random numbers."""
    one, other = first.settings, second.settings
    drawn = first.network.origin == second.network.origin == "drawn"
    # The recipes draw as their own NumPy code does.
    related = one.init == other.init or {one.init, other.init} <= {"auto", *SWEEPS["init"]}
    return drawn and related and (one.seed, one.hidden) == (other.seed, other.hidden)


def _described(probe: Probe) -> dict[str, str]:
    """With `auto` replaced by its choice, which is what really differs or does not."""
    resolved = resolved_settings(probe)
    settings = probe.settings.patch({name: resolved[name] for name in ("scaling", "init")})
    titles = {str(Settings.model_fields[name].title): settings.text_of(name) for name in PINNED}
    return {**titles, "Weights": ORIGINS[probe.network.origin]}


def sweep_rows(probe: Probe, setting: str) -> int:
    """How many rows each network of a sweep can be given."""
    networks, rows = len(SWEEPS[setting]), probe.data.rows
    a_row = networks * pass_work(probe.network.sizes, 1)
    drawing = networks * trial_work(probe, rows=0)
    least = drawing + a_row * min(rows, FEWEST_ROWS)
    subject = f"Comparing {networks} networks of this size takes {least:,} operations"
    probe.limits.check("max_work", least, subject, "Use fewer or narrower hidden layers")
    affordable = (min(SWEEP_WORK, probe.limits.max_work) - drawing) // a_row
    return min(max(affordable, FEWEST_ROWS), rows)


def sweep(probe: Probe, setting: str) -> list[Side]:
    """A freshly drawn network for each value of `setting`, with the rest as they are."""
    most = sweep_rows(probe, setting)
    rows = seeded_sample(probe.data.rows, most) if most < probe.data.rows else None

    def side(value: str) -> Side:
        settings = probe.settings.patch({setting: value})
        model = draw_model(probe.data, settings, probe.limits)
        return Side.of(value, Probe(probe.data, settings, model, probe.limits), rows)

    return [side(value) for value in SWEEPS[setting]]


def key_figures(side: Side) -> dict[str, str]:
    """One row of a comparison's table. What an overflow spoilt is left blank."""
    layers = [layer.a for layer in side.profile.sound]
    whole = side.profile.overflow is None
    outputs = side.profile.outputs
    return {
        "problems": _first_of(side.problems),
        "std, first layer": number(layers[0].std if layers else None),
        "std, last layer": number(layers[-1].std if layers and whole else None),
        "most saturated": percent(max((layer.saturated_share for layer in layers), default=None)),
        "dead units": number(sum(layer.dead_units for layer in layers) if layers else None),
        "rows in top class": percent(
            outputs.predicted_counts.max() / outputs.rows if whole else None
        ),
        "confidence": number(outputs.mean_confidence if whole else None),
        "loss": number(outputs.loss if whole else None),
    }


def _first_of(problems: Sequence[str]) -> str:
    more = f" and {len(problems) - 1} more" if len(problems) > 1 else ""
    return f"{problems[0]}{more}" if problems else "none"
