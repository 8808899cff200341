"""What each voter is asked next. Which model is on which side never leaves this process."""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ...errors import InputError
from ...formats.files import blaming
from ...formats.photos import read_photo
from ...training.data.listing import Pair
from ...training.seeds import shuffled
from ..folders import OutputFolder
from ..pairs import PairSet
from ..protocols import Protocol
from .votes import CHOICES, Vote, append_vote, read_votes


class Ballot(NamedTuple):
    token: str
    pair: Pair
    left: str
    right: str


@dataclass
class Voter:
    coming: Iterator[Ballot]
    ballot: Ballot | None
    done: int = 0


class Poll:
    """Each voter sees every pair once for each two models, in an order and on sides of their own."""

    def __init__(self, pair_set: PairSet, models: Mapping[str, OutputFolder], protocol: Protocol, votes: Path) -> None:
        if len(models) < 2:
            raise InputError("a side-by-side study needs two models or more, with different names")
        pairs = list(dict.fromkeys(pair_set.pairs))
        for pair, folder in product(pairs, models.values()):
            folder.path(pair)  # a missing picture shows now, and not in front of a voter
        if votes.exists():
            read_votes(votes)  # some other file is not added to
        with blaming(f"cannot write {votes}"):
            votes.parent.mkdir(parents=True, exist_ok=True)
            votes.open("ab").close()
        self._photos, self._models, self._protocol, self._votes = pair_set.photos, models, protocol, votes
        self._matches = list(product(pairs, combinations(models, 2)))
        self._voters: dict[str, Voter] = {}
        self._lock = Lock()

    def __contains__(self, voter: str) -> bool:
        return voter in self._voters

    def new_voter(self) -> str:
        name, coming = secrets.token_urlsafe(12), self._ballots()
        self._voters[name] = Voter(coming, next(coming))
        return name

    def page_values(self, name: str) -> dict[str, Any]:
        """All pictures are redone at one size, so that neither size nor metadata gives a model away."""
        voter = self._voters[name]
        if (ballot := voter.ballot) is None:
            return {"token": None}
        pictures = {
            "source": self._photos.read(ballot.pair.source),
            "target": self._photos.read(ballot.pair.target),
            "left": read_photo(self._models[ballot.left].path(ballot.pair)),
            "right": read_photo(self._models[ballot.right].path(ballot.pair)),
        }
        framed = {role: self._protocol.framed(picture) for role, picture in pictures.items()}
        return {"token": ballot.token, "done": voter.done, "total": len(self._matches), **framed}

    def cast(self, name: str, token: str, choice: str) -> None:
        """Anything but an answer to the open ballot, such as a second click, is ignored."""
        with self._lock:
            voter = self._voters[name]
            if (ballot := voter.ballot) and token == ballot.token and choice in CHOICES:
                pair = ballot.pair
                append_vote(self._votes, Vote(name, pair.source, pair.target, ballot.left, ballot.right, choice))
                voter.ballot, voter.done = next(voter.coming, None), voter.done + 1

    def _ballots(self) -> Iterator[Ballot]:
        count, order = len(self._matches), secrets.randbits(64)
        for turn in range(count):
            pair, sides = self._matches[shuffled(turn, count, order)]
            yield Ballot(secrets.token_urlsafe(12), pair, *(sides if secrets.randbits(1) else sides[::-1]))
