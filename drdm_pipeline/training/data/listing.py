"""What every layout is read into: photos by name, and pairs of those names."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ...errors import InputError
from ...formats.files import blaming, readable_file
from ...people.pose import Pose

Origin = Literal["photos", "deepfashion", "hub"]
TRAIN, TEST = SPLITS = ("train", "test")
PROBLEMS_SHOWN = 5
TITLE_ROWS = 20  # how far down a header is looked for


class Photo(NamedTuple):
    fetch: Callable[[], Path | bytes]
    pose: Pose | None = None  # DeepFashion's own, on its cropped canvas


class Pair(NamedTuple):
    """An unpaired photo is its own target. `split` is None where the layout leaves it open."""

    source: str
    target: str
    split: str | None = None


@dataclass
class Listing:
    origin: Origin
    hub_id: str | None = None
    photos: dict[str, Photo] = field(default_factory=dict)
    pairs: list[Pair] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # names to reasons
    problems: list[str] = field(default_factory=list)

    def add_file(self, name: str, path: Path, place: str, pose: Pose | None = None) -> None:
        """`place` says where the file is named, in case it is missing."""
        if name not in self.photos:
            self.photos[name] = Photo(lambda: path, pose)
            try:
                found = path.is_file()
            except OSError:  # a name too long for the file system
                found = False
            if not found:
                self.problems.append(f"{place}: no such file: {name}")

    def checked(self, source: object) -> "Listing":
        """Itself, if it has pairs and no problems."""
        if self.problems:
            unshown = len(self.problems) - PROBLEMS_SHOWN
            raise InputError(
                "; ".join(self.problems[:PROBLEMS_SHOWN]) + (f"; and {unshown} more" if unshown > 0 else "")
            )
        if not self.pairs:
            raise InputError(f"{source}: found no photos to use")
        return self


def table_rows(path: Path, *, strict: bool = True, **dialect: Any) -> Iterator[tuple[str, list[str]]]:
    """Each row of a UTF-8 table that is not blank, with its place for messages."""
    with blaming(path), readable_file(path).open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, skipinitialspace=True, strict=strict, **dialect)
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells):
                    yield f"{path}, line {reader.line_num}", cells
        except UnicodeDecodeError as error:
            raise InputError("not UTF-8 text: save it as CSV UTF-8") from error
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}") from error


def _from_header(
    path: Path, columns: Sequence[str], delimiters: str
) -> tuple[list[str], Iterator[tuple[str, list[str]]]]:
    """The header and the rows after it. The columns' names show which delimiter a spreadsheet used, and where."""
    for delimiter in delimiters:
        # Quoting is judged only once the delimiter is known.
        for count, (_, row) in enumerate(islice(table_rows(path, delimiter=delimiter, strict=False), TITLE_ROWS), 1):
            header = [cell.lower() for cell in row]
            if all(header.count(column) == 1 for column in columns):
                return header, islice(table_rows(path, delimiter=delimiter), count, None)
    place, first = next(table_rows(path, delimiter=delimiters[0]), (str(path), []))
    expected, found = delimiters[0].join(columns), delimiters[0].join(first)
    raise InputError(f"{place}: the first row must be the header {expected!r}, not {found[:80]!r}")


def named_rows(
    path: Path, columns: Sequence[str], problems: list[str], delimiters: str = ",;\t"
) -> Iterator[tuple[str, list[str]]]:
    """The cells under `columns` in a table with a header. Rows that lack one go to `problems`."""
    header, rows = _from_header(path, columns, delimiters)
    for place, row in rows:
        cells = dict(zip(header, row, strict=False))
        if missing := [column for column in columns if not cells.get(column)]:
            problems.append(f"{place}: no {' or '.join(missing)}")
        elif any(row[len(header) :]):
            problems.append(f"{place}: more cells than the header has")
        else:
            yield place, [cells[column] for column in columns]
