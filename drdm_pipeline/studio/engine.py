"""The one way into the pipeline, for every visitor."""

from collections.abc import Callable, Iterator
from threading import Lock
from typing import Any

import torch

from ..errors import InputError
from ..pipeline import DRDMPipeline

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Engine:
    """Calls the pipeline's methods one at a time, because its scheduler keeps state.

    `elsewhere` moves the calls to another thread or, on ZeroGPU, another process. So only what pickles crosses it:
    a seed rather than a generator, a list rather than an iterator, and the user's error as a value.
    """

    def __init__(self, pipe: DRDMPipeline, elsewhere: Decorator | None = None) -> None:
        def work(method: str, args: tuple[Any, ...], options: dict[str, Any], seed: int | None) -> Any:
            if seed is not None:
                options = {**options, "generator": torch.Generator().manual_seed(seed)}
            try:
                result = getattr(pipe, method)(*args, **options)
                return list(result) if isinstance(result, Iterator) else getattr(result, "images", result)
            except InputError as error:
                return error

        self.config = pipe.config
        self._work = elsewhere(work) if elsewhere else work
        self._turn = Lock()

    def run(self, method: str, *args: Any, seed: int | None = None, **options: Any) -> Any:
        with self._turn:
            result = self._work(method, args, options, seed)
        if isinstance(result, InputError):
            raise result
        return result

    def draw(self, *args: Any, seed: int, **options: Any) -> Any:
        """The one picture of a pipeline call."""
        return self.run("__call__", *args, seed=seed, **options)[0]
