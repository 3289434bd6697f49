"""A fix is a change of settings that has been tried, and seen to clear the finding."""

from collections.abc import Iterable
from dataclasses import replace

from nnviz.basics.arrays import Indices, seeded_sample
from nnviz.diagnosis.case import Case
from nnviz.diagnosis.checks import CHECKS, examine, inputs
from nnviz.diagnosis.remedies import Patch, remedies, usual_settings
from nnviz.errors import InputError
from nnviz.finding import Finding
from nnviz.model import draw_model, pass_work
from nnviz.probe import Probe

TRIAL_WORK = 200_000_000  # multiply-adds in one trial's pass, which sets its number of rows
FEWEST_ROWS, MOST_ROWS = 256, 2048
SEARCH_WORK = 400_000_000_000  # in all the trials together
WORK_PER_WEIGHT = 300  # drawing a weight takes about as long as this many multiply-adds
CAUTION = 0.85  # a trial on a sample must pass with this much to spare


def with_fixes(probe: Probe, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """The same findings, each problem with a fix if one was tried and worked.

    Every change draws the weights again, so only a drawn network is offered any.
    """
    problems = _problems(findings) & CHECKS.keys()
    if not problems or probe.network.origin != "drawn":
        return findings
    fixes = _search(probe, problems)
    return tuple(replace(f, fix=fixes[f.kind]) if f.kind in fixes else f for f in findings)


def trial_work(probe: Probe, rows: int = FEWEST_ROWS) -> int:
    """The cost of drawing a network of this size, and measuring it on some rows."""
    return pass_work(probe.network.sizes, rows) + WORK_PER_WEIGHT * probe.network.parameters


def _search(probe: Probe, problems: set[str]) -> dict[str, Patch]:
    """For each problem, the first remedy that clears it and brings no new one."""
    rows = _telling_rows(probe, problems)
    affordable = max(min(SEARCH_WORK, probe.limits.max_work) // trial_work(probe, len(rows)), 1)
    patches = list(remedies(probe, inputs_first=bool(problems & inputs.CHECKS.keys())))
    usual = usual_settings(probe)
    if usual and usual not in patches[:affordable]:  # the likeliest to work must get its turn
        patches.insert(affordable - 1, usual)
    fixes: dict[str, Patch] = {}
    for patch in patches[:affordable]:
        left = _problems_after(probe, patch, rows)
        if left is not None and left <= problems:
            fixes = dict.fromkeys(problems - left, patch) | fixes
        if fixes.keys() == problems:
            break
    return fixes


def _telling_rows(probe: Probe, problems: set[str]) -> Indices:
    """A sample that shows every problem. Where a few odd rows are the cause, it takes all."""
    most = min(max(TRIAL_WORK // pass_work(probe.network.sizes, 1), FEWEST_ROWS), MOST_ROWS)
    rows = seeded_sample(probe.data.rows, most)
    if len(rows) == probe.data.rows or problems <= _problems(examine(_case(probe, rows))):
        return rows
    return seeded_sample(probe.data.rows, probe.data.rows)


def _problems_after(probe: Probe, patch: Patch, rows: Indices) -> set[str] | None:
    """None if the change cannot be run, or leaves the network nothing to see."""
    try:
        settings = probe.settings.patch(patch)
        model = draw_model(probe.data, settings, probe.limits)
    except InputError:
        return None
    case = _case(Probe(probe.data, settings, model, probe.limits), rows)
    return None if case.blank else _problems(examine(case))


def _case(probe: Probe, rows: Indices) -> Case:
    return Case(probe, probe.profile_of(rows), 1.0 if len(rows) == probe.data.rows else CAUTION)


def _problems(findings: Iterable[Finding]) -> set[str]:
    return {finding.kind for finding in findings if finding.severity == "problem"}
