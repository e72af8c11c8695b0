"""Evidence as one HTML page that needs no other file, no script and no network."""

import base64
import io
import json
import warnings
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from vocal_bench import tables
from vocal_bench.evidence import Document

_HERE = Path(__file__).parent
_MARKERS = "osD^vP*X"


def _table(title: str, rows: Sequence[Mapping[str, Any]], kind: str = "figures") -> str:
    if not rows:
        return ""
    headings, *body = tables.grid(rows)
    head = "".join(f'<th scope="col">{escape(text)}</th>' for text in headings)
    lines = "".join("<tr>" + "".join(f"<td>{escape(text)}</td>" for text in row) + "</tr>" for row in body)
    return (
        f'<section class="{kind}"><h2>{escape(title)}</h2>'
        f"<table><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table></section>"
    )


def _draw(axes: Any, all_series: Sequence[Mapping[str, Any]]) -> list[Any]:
    """Draw each series, and return a handle on each for the legend."""
    names = [
        x for series in all_series for x in series["x"] if isinstance(x, str) or series["kind"] == "bars"
    ]
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    bars = [at for at, series in enumerate(all_series) if series["kind"] == "bars"]
    handles = []
    for at, series in enumerate(all_series):
        kept = [i for i, point in enumerate(zip(series["x"], series["y"], strict=False)) if None not in point]
        xs = [places.get(series["x"][i], series["x"][i]) for i in kept]
        ys = [series["y"][i] for i in kept]
        if at in bars:
            width = 0.8 / len(bars)
            shift = (bars.index(at) + 0.5) * width - 0.4
            handles.append(axes.bar([x + shift for x in xs], ys, width, color=f"C{at}"))
        else:
            line = "-" if series["kind"] == "line" else ""
            marker = _MARKERS[at % len(_MARKERS)] if len(xs) <= 30 or not line else ""
            handles += axes.plot(xs, ys, marker=marker, linestyle=line, color=f"C{at}", alpha=0.8)
        for i, x, y in zip(kept, xs, ys, strict=True):
            if i < len(series["names"]):
                axes.annotate(
                    series["names"][i], (x, y), xytext=(6, 6), textcoords="offset points", fontsize=9
                )
    if places:
        slant = {"rotation": 30, "ha": "right"} if sum(len(str(name)) for name in places) > 60 else {}
        axes.set_xticks(list(places.values()), [str(name) for name in places], **slant)
    return handles


def _has_points(plot: Mapping[str, Any]) -> bool:
    return any(y is not None for series in plot["series"] for y in series["y"])


def _figure(plot: Mapping[str, Any]) -> str:
    import matplotlib
    from matplotlib.figure import Figure

    svg = io.BytesIO()
    # Labels are users' text: "$" starts no formula, and the browser's fonts draw every script.
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(8, 4.4), layout="constrained")
        axes = figure.subplots()
        axes.legend(_draw(axes, plot["series"]), [series["label"] for series in plot["series"]])
        axes.set(xlabel=plot["x_label"], ylabel=plot["y_label"], axisbelow=True)
        # An axis that starts above zero makes a small difference look large.
        axes.update_datalim([(0, 0)], updatex=False)
        axes.autoscale_view()
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    meaning = escape(f"{plot['y_label']} against {plot['x_label']}")
    return f'<section><h2>{escape(plot["title"])}</h2><img alt="{meaning}" src="{source}"></section>'


def page(document: Document) -> str:
    facts = document["hardware"] | document["software"]
    sections = [
        _table("Failures", document["failures"], "facts"),
        *(_table(table["title"], table["rows"]) for table in document["tables"]),
        *(_figure(plot) for plot in document["plots"] if _has_points(plot)),
        _table(
            "Models", [{"candidate": k} | v["models"] for k, v in document["candidates"].items()], "facts"
        ),
        _table("Corpora", document["corpora"], "facts"),
        _table("Machine", [{"name": name, "value": value} for name, value in facts.items()], "facts"),
    ]
    return Template((_HERE / "report.html").read_text(encoding="utf-8")).substitute(
        style=(_HERE / "report.css").read_text(encoding="utf-8"),
        title=escape(f"vocal bench {document['benchmark']}"),
        state="Complete" if document["complete"] else "Incomplete",
        started=escape(document["started_at"]),
        sections="\n".join(filter(None, sections)),
        evidence=escape(json.dumps(document, indent=2, ensure_ascii=False), quote=False),
    )
