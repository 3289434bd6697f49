"""Every check, in the order of cause and effect.

A check is a function from a Case to a Verdict, or None. A new finding needs only such a function
and an entry in its module's CHECKS: the page, the command and the search for fixes follow.
"""

from nnviz.diagnosis.case import Case
from nnviz.diagnosis.checks import depth, inputs, outputs, units
from nnviz.finding import Finding

CHECKS = inputs.CHECKS | units.CHECKS | depth.CHECKS | outputs.CHECKS


def examine(case: Case) -> tuple[Finding, ...]:
    """Problems before notes, and causes before their effects."""
    findings = []
    for kind, check in (inputs.CHECKS if case.blank else CHECKS).items():
        if verdict := check(case):
            layer = None if verdict.layer is None else verdict.layer + 1
            findings.append(Finding(kind, verdict.severity, layer, verdict.message))
    return tuple(sorted(findings, key=lambda finding: finding.severity != "problem"))
