"""People's votes: one JSON object a line, only ever appended to."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from scipy.stats import binomtest

from ...errors import InputError
from ...formats.files import blaming
from ..intervals import CONFIDENCE, Estimate
from ..summary import Table, shown

CHOICES = ("left", "right", "tie")


class Vote(NamedTuple):
    voter: str
    source: str
    target: str
    left: str  # a model's name
    right: str
    choice: str


def read_votes(path: Path) -> list[Vote]:
    votes = []
    with blaming(path):
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            if not line.strip():
                continue
            try:
                vote = Vote(**json.loads(line))
                valid = vote.choice in CHOICES and vote.left != vote.right and all(type(each) is str for each in vote)
            except (ValueError, TypeError):
                valid = False
            if not valid:
                raise InputError(f"line {number} is not a vote")
            votes.append(vote)
    return votes


def append_vote(path: Path, vote: Vote) -> None:
    with blaming(f"cannot write {path}"), path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        gap = b"" if file.read(1) in (b"", b"\n") else b"\n"  # an editor may have taken the last line's end
        file.write(gap + json.dumps(vote._asdict()).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def tally(votes: Iterable[Vote]) -> list[dict[str, Any]]:
    """For each two models: the first's share of the votes that were not ties, with Wilson's interval."""
    matches: dict[tuple[str, ...], list[Vote]] = defaultdict(list)
    for vote in votes:
        matches[tuple(sorted((vote.left, vote.right)))].append(vote)
    results = []
    for (first, second), cast in sorted(matches.items()):
        winners = Counter({"left": vote.left, "right": vote.right}.get(vote.choice) for vote in cast)
        share = None
        if decided := len(cast) - winners[None]:
            low, high = binomtest(winners[first], decided).proportion_ci(CONFIDENCE, "wilson")
            share = Estimate(mean=winners[first] / decided, low=float(low), high=float(high), count=decided)
        counts = {"wins": winners[first], "losses": winners[second], "ties": winners[None]}
        voters = len({vote.voter for vote in cast})
        results.append({"model": first, "against": second, **counts, "voters": voters, "share": share})
    return results


def tally_table(results: list[dict[str, Any]]) -> Table:
    rows = [[shown(value) if key == "share" else str(value) for key, value in each.items()] for each in results]
    return [list(results[0]), *rows]
