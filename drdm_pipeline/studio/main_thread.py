"""Handing work from Gradio's threads to the main one.

PyTorch keeps a team of CPU threads for each thread that uses it. Once there is a second team, OpenMP puts idle
threads to sleep between operations, and a call takes about 30% longer on two cores. So the thread that loaded the
pipeline also runs it.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any

STOPPED = "the studio is stopping"


class MainThread:
    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._waiting: set[Future[Any]] = set()
        self._is_open, self._lock = True, Lock()

    def doing(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """`function`, run by `work_for` while its caller waits."""

        def hand_over(*args: Any) -> Any:
            outcome: Future[Any] = Future()
            with self._lock:
                if not self._is_open:
                    raise RuntimeError(STOPPED)
                self._waiting.add(outcome)
            # ZeroGPU finds the visitor's request in the caller's context.
            self._jobs.put((partial(copy_context().run, function, *args), outcome))
            try:
                return outcome.result()
            finally:
                with self._lock:
                    self._waiting.discard(outcome)

        return hand_over

    def work_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            with suppress(Empty):
                _do(*self._jobs.get(timeout=min(left, 1)))  # on Windows, Ctrl+C is noticed only between waits

    def close(self) -> None:
        """Release whoever still waits, or their threads would keep the process alive."""
        with self._lock:
            self._is_open = False
            for outcome in self._waiting:
                if not outcome.done():
                    outcome.set_exception(RuntimeError(STOPPED))


def _do(job: Callable[[], Any], outcome: Future[Any]) -> None:
    try:
        outcome.set_result(job())
    except Exception as error:
        outcome.set_exception(error)
