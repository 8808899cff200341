"""A report in words and tables, for the terminal and the page."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..formats.files import writing
from .intervals import Estimate

Table = list[list[str]]  # the first row is the header
Report = Mapping[str, Any]


def shown(estimate: Estimate | None, *, signed: bool = False) -> str:
    if estimate is None:
        return "-"
    style = f"{'+' if signed else ''}.{3 if abs(estimate['mean']) < 2 else 2}f"
    interval = "" if estimate["low"] is None else f" [{estimate['low']:{style}}, {estimate['high']:{style}}]"
    return f"{estimate['mean']:{style}}{interval}"


def table_of(rows: Mapping[str, Mapping[str, Estimate]], columns: Sequence[str], *, signed: bool = False) -> Table:
    body = [[name, *(shown(row.get(column), signed=signed) for column in columns)] for name, row in rows.items()]
    return [["", *columns], *body]


def tables(report: Report, *, by_part: bool = False) -> dict[str, Table]:
    """By title."""
    systems = report["systems"]
    scores = {name: system["scores"] for name, system in systems.items()}
    gains = {f"{name} - {each['baseline']}": each["differences"] for name, each in systems.items() if each["baseline"]}
    measured = next(iter(scores.values()))
    found = {"Means, with 95% intervals": table_of(scores, [name for name in report["metrics"] if name in measured])}
    if paired := [name for name in report["metrics"] if any(name in row for row in gains.values())]:
        found["Differences, pair by pair"] = table_of(gains, paired, signed=True)
    if by_part and (parts := [name for name in measured if "/" in name]):
        found["By part"] = table_of(scores, parts)
    return found


def headline(report: Report) -> str:
    pairs = report["pairs"]
    return (
        f"{pairs['scored']} of {pairs['listed']} pairs scored, from {pairs['outfits']} outfits, "
        f"under the protocol {report['protocol']['name']}"
    )


def caveats(report: Report) -> list[str]:
    """All that the means leave out."""
    return [
        *(f"{name} not computed: {reason}" for name, reason in report["not_computed"].items()),
        *("FAILED, so in no mean: {source} to {target}: {reason}".format(**each) for each in report["failures"]),
        *("no {metric} for {source} to {target}: {reason}".format(**each) for each in report["unmeasured"]),
    ]


def as_text(titled: Mapping[str, Table]) -> str:
    def aligned(table: Table) -> str:
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)

    return "\n\n".join(f"{title}\n{aligned(table)}" for title, table in titled.items())


def write_json(report: Report, path: Path) -> None:
    with writing(path) as draft:
        draft.write_text(json.dumps(report, indent=1, allow_nan=False) + "\n")
