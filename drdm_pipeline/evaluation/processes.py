"""Sharing work among the processes that accelerate or torchrun started."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from tqdm.auto import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")
LONGEST_WAIT = timedelta(days=2)  # on resuming, one process may have nothing left to do and another everything


def join_processes(device: str | None = None) -> PartialState:
    return PartialState(cpu=device == "cpu" or not torch.accelerator.is_available(), timeout=LONGEST_WAIT)


def shared_map(work: Callable[[Item], Result], items: Sequence[Item], unit: str, state: PartialState) -> list[Result]:
    """Every process does one stretch of `items`, and gets all the results, in order."""
    start, end = (len(items) * rank // state.num_processes for rank in (state.process_index, state.process_index + 1))
    mine = tqdm(items[start:end], unit=unit, leave=False, disable=None if state.is_main_process else True)
    return gather_object([work(item) for item in mine])
