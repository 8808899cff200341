"""Visitors' files, and a short memory of what was found in them."""

import re
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from ..errors import InputError
from .recipe import Upload

MAX_UPLOAD_MEGABYTES = 30
MAX_REMEMBERED = 32  # screen-sized people, for all visitors together

Found = TypeVar("Found")


class UploadGoneError(InputError):
    """The timer has deleted the file. The browser still has it, and sends it again."""


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._found: OrderedDict[tuple[str, Hashable], tuple[float, Any]] = OrderedDict()
        self._lock = Lock()

    def path_of(self, upload: Upload) -> Path:
        """The browser names the path, so it is trusted only if it is an upload."""
        with suppress(OSError, ValueError):  # not even a possible path
            path = Path(upload.location).resolve()
            if path.is_relative_to(self._folder) and path.is_file():
                return path
        raise UploadGoneError(f"{upload.name}: is no longer on the server: choose it again")

    def without_paths(self, message: str) -> str:
        """`message` with uploads called by their file names alone."""
        return re.sub(rf"{re.escape(str(self._folder))}[/\\]\w+[/\\]", "", message)

    def remembered(self, visitor: str, key: Hashable, find: Callable[[], Found]) -> Found:
        """What `find` gave this visitor for `key` before, or gives now."""
        with self._lock:
            if (visitor, key) in self._found:
                self._found.move_to_end((visitor, key))
                return self._found[visitor, key][1]
        found = find()
        with self._lock:
            self._found[visitor, key] = time.monotonic(), found
            while len(self._found) > MAX_REMEMBERED:
                self._found.popitem(last=False)
        return found

    def forget_visitor(self, visitor: str) -> None:
        self._forget(lambda owner, _: owner == visitor)

    def forget_older_than(self, seconds: float) -> None:
        self._forget(lambda _, since: time.monotonic() - since > seconds)

    def _forget(self, is_due: Callable[[str, float], bool]) -> None:
        with self._lock:
            for key in [key for key, (since, _) in self._found.items() if is_due(key[0], since)]:
                del self._found[key]
