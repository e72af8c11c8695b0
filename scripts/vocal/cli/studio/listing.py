"""Rows on stdout: aligned at a terminal, and with tabs for a script."""

import sys
from collections.abc import Iterable, Sequence


def show(rows: Iterable[Sequence[str]]) -> None:
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        aligned = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(aligned.rstrip() if sys.stdout.isatty() else "\t".join(row))
