"""Why the picture looks as it does, and what to change.

`case` gathers the evidence, `checks` judge it, and `fixes` tries changes against the same checks.
"""

from nnviz.diagnosis.case import Case
from nnviz.diagnosis.checks import examine
from nnviz.diagnosis.fixes import with_fixes
from nnviz.finding import Finding
from nnviz.probe import Probe

__all__ = ["diagnose", "with_fixes"]


def diagnose(probe: Probe) -> tuple[Finding, ...]:
    """The findings, root cause first, with no fix tried yet."""
    return examine(Case(probe, probe.profile))
