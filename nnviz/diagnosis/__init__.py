"""Why the picture looks as it does, and what to change."""

from nnviz.finding import Finding
from nnviz.probe import Probe


def diagnose(probe: Probe) -> tuple[Finding, ...]:
    """The findings, root cause first, with no fix tried yet."""
    if (index := probe.profile.overflow) is None:
        return ()
    message = f"Values overflow in layer {index + 1}, so nothing from there on is a result."
    return (Finding("overflow", "problem", index + 1, message),)


def with_fixes(probe: Probe, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """The same findings, each with a fix if one was tried and worked."""
    return findings
