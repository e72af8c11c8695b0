"""An evidence table as text, the same in a terminal and in a report."""

from collections.abc import Mapping, Sequence
from typing import Any


def cell(value: object) -> str:
    """Three significant digits, and whole numbers in full."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)


def grid(rows: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """The headings, then each row's cells."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    return [headings, *([cell(row.get(heading)) for heading in headings] for row in rows)]


def plain(rows: Sequence[Mapping[str, Any]]) -> str:
    """Aligned columns that are never wrapped or cut, whatever reads them."""
    headings, *body = grid(rows)
    widths = [max(map(len, column)) for column in zip(headings, *body, strict=True)]
    return "\n".join(
        "  ".join(text.rjust(widths[at]) if at else text.ljust(widths[at]) for at, text in enumerate(line))
        for line in (headings, ["-" * width for width in widths], *body)
    )
