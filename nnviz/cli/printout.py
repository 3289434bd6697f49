"""A run as text for a terminal."""

from collections.abc import Iterator, Sequence

from nnviz.pipeline.result import Run
from nnviz.results.notes import data_notes
from nnviz.results.summary import resolved_settings
from nnviz.results.tables import class_rows, fix_text, layer_rows, outcome_lines, status_line


def printout(run: Run) -> str:
    settings = resolved_settings(run)
    drawn = [f"init {settings['init']}", f"seed {settings['seed']}"]
    choices = [
        f"scaling {settings['scaling']}",
        *(drawn if run.network.origin != "imported" else []),
    ]
    findings = [
        f"{finding.severity} ({finding.kind}): {finding.message} {fix_text(finding)}"
        for finding in run.findings
    ]
    paragraphs = (
        [status_line(run), f"{run.data.headline}; {', '.join(choices)}", *data_notes(run)],
        list(_aligned(layer_rows(run))),
        list(_aligned(class_rows(run))),
        outcome_lines(run, run.history),
        findings or ["No findings."],
    )
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines)


def printable(line: str) -> str:
    """A name in a file must not move the cursor or start a new line."""
    return "".join(mark if mark.isprintable() else " " for mark in line).rstrip()


def _aligned(rows: Sequence[dict[str, str]]) -> Iterator[str]:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)] if rows else []
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
