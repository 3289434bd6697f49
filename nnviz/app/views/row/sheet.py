"""Working set out as an HTML table. Every piece of text is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple


class Line(NamedTuple):
    cells: Sequence[str]  # if there are too few, the first spans the gap
    style: Literal["", "total", "result", "total result"] = ""
    bar: tuple[float, str] | None = None  # a share, and its colour


def sheet(title: str, note: str, heads: Sequence[str], lines: Iterable[Line]) -> str:
    head = "".join(f"<th scope=col>{escape(text)}</th>" for text in heads)
    body = "".join(_line(line, len(heads)) for line in lines)
    return (
        f'<div class="working"><h6>{escape(title)}</h6><p>{escape(note)}</p>'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _line(line: Line, columns: int) -> str:
    first, *others = map(escape, line.cells)
    cells = f"<td colspan={columns - len(others)}>{first}</td>"
    cells += "".join(f"<td>{text}</td>" for text in others)
    if line.bar:
        share, colour = line.bar
        cells += f'<td><span class="bar" style="width:{share:.1%};background:{colour}"></span></td>'
    return f'<tr class="{line.style}">{cells}</tr>'
