"""A report's page: its tables, and the first system's best and worst pictures."""

from pathlib import Path
from typing import Any

from ..formats.files import writing
from .pages import render
from .run import Evaluation
from .scoring import Outcome
from .summary import caveats, headline, tables
from .systems import BLANK_BACKDROP, COPY_SOURCE

CASES_SHOWN = 6
RANKED_BY = ("dino", "lpips", "ssim", "psnr", "pose_error", "colour_error")  # the first that was measured


def _case(evaluation: Evaluation, outcome: Outcome, metric: str) -> dict[str, Any]:
    source, target = (evaluation.protocol.framed(evaluation.pair_set.photos.read(name)) for name in outcome.pair[:2])
    drawn = [
        (f"{name}: {scores[metric]:.3f}", evaluation.picture(outcome, name))
        for name, scores in outcome.scores.items()
        if name not in (COPY_SOURCE, BLANK_BACKDROP)
    ]
    return {"pair": outcome.pair, "pictures": [("source", source), *drawn, ("target", target)]}


def write_page(evaluation: Evaluation, path: Path) -> None:
    report, sections = evaluation.report, {}
    system, summary = next(iter(report["systems"].items()))
    if metric := next((name for name in RANKED_BY if name in summary["scores"]), None):
        ranked = sorted(
            (outcome for outcome in evaluation.scored if metric in outcome.scores[system]),
            key=lambda outcome: outcome.scores[system][metric],
            reverse=report["metrics"][metric]["higher_is_better"],
        )
        best = ranked[: min(CASES_SHOWN, (len(ranked) + 1) // 2)]
        for title, outcomes in (("Best", best), ("Worst", ranked[len(best) :][::-1][:CASES_SHOWN])):
            sections[f"{title} of {system}, by {metric}"] = [_case(evaluation, each, metric) for each in outcomes]
    page = render(
        "report.html",
        report=report,
        headline=headline(report),
        caveats=caveats(report),
        tables=tables(report, by_part=True),
        sections=sections,
    )
    with writing(path) as draft:
        draft.write_bytes(page)
