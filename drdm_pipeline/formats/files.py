"""What all readers and writers share: paths, size limits and one-line errors from the file system."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ..errors import InputError
from .atomic import atomic_path

FilePath: TypeAlias = str | PathLike[str]
MEGABYTE = 1_000_000
MAX_ARRAY_BYTES = 1000 * MEGABYTE


def name_of(source: object, default: str) -> str:
    """What messages call `source`: its path as given, or `default` if it is not a file."""
    return fspath(source) if isinstance(source, str | PathLike) else default


def suffix_of(path: FilePath) -> str:
    return Path(path).suffix.lower()


@contextmanager
def blaming(name: FilePath) -> Iterator[None]:
    """Put `name` in front of the input and file system errors that the block raises."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{fspath(name)}: {error}") from error.__cause__
    except OSError as error:
        raise InputError(f"{fspath(name)}: {error.strerror or error}") from error


def readable_file(path: FilePath, max_bytes: int | None = None) -> Path:
    """`path`, once it is known to be a local file that is neither empty nor over the limit."""
    file = Path(path)
    if not file.exists():
        is_address = "://" in fspath(path)
        raise InputError("addresses are not fetched: download the file first" if is_address else "no such file")
    if not file.is_file():
        raise InputError("this is a folder, not a file" if file.is_dir() else "not a regular file")
    size = file.stat().st_size
    if size == 0:
        raise InputError("the file is empty")
    if max_bytes is not None and size > max_bytes:
        raise InputError(f"the file is {size / MEGABYTE:,.1f} MB, over the limit of {max_bytes // MEGABYTE:,} MB")
    return file


def read_array(path: FilePath) -> np.ndarray:
    """The numbers in a .npy file. Mapping the file cannot unpickle, and allocates nothing on the header's word."""
    file = readable_file(path, MAX_ARRAY_BYTES)
    try:
        array = np.lib.format.open_memmap(file, mode="r")
    except Exception as error:  # NumPy's header parser lets tokeniser and syntax errors through.
        raise InputError("not a whole .npy file of plain numbers (pickled objects are never loaded)") from error
    if array.dtype.kind not in "biuf" or array.size == 0:
        raise InputError(f"expected an array of numbers, not {array.dtype} of shape {array.shape}")
    return np.asarray(array)


@contextmanager
def writing(path: FilePath) -> Iterator[Path]:
    """`atomic_path`, with failures that name `path`."""
    with blaming(f"cannot write {fspath(path)}"), atomic_path(path) as draft:
        yield draft
