"""Measuring time, time by network, peak memory and the machine's matrix rate."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from statistics import median
from threading import Event, Thread

import psutil
import torch
import torch.nn.functional as F
from torch import nn

from ...models.cpu_kernels import fast_products

MEMORY_INTERVAL = 0.02  # seconds
MATRIX_SIDE = 2048


@dataclass
class Timing:
    name: str
    seconds: float  # the median, for one picture
    peak_megabytes: float | None = None
    stages: dict[str, float] = field(default_factory=dict)  # mean seconds for one picture


def now(device: torch.device | None = None) -> float:
    if device is not None and device.type != "cpu":
        torch.accelerator.synchronize(device)
    return time.perf_counter()


def median_seconds(work: Callable[[], object], rounds: int, device: torch.device | None = None) -> float:
    times = []
    for _ in range(rounds):
        start = now(device)
        work()
        times.append(now(device) - start)
    return median(times)


@contextmanager
def peak_memory(process: psutil.Process) -> Iterator[list[float]]:
    """Yields a list whose one item, afterwards, is the most megabytes that `process` held."""
    peak, done = [0.0], Event()

    def watch() -> None:
        while True:
            peak[0] = max(peak[0], process.memory_info().rss / 1e6)
            if done.wait(MEMORY_INTERVAL):
                return

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


@contextmanager
def seconds_in(networks: dict[str, nn.Module], device: torch.device) -> Iterator[dict[str, float]]:
    """Yields each network's total time, which grows as they run."""
    totals: dict[str, float] = defaultdict(float)

    def clock(name: str, sign: int) -> Callable[..., None]:
        def hook(*_: object) -> None:
            totals[name] += sign * now(device)

        return hook

    with ExitStack() as hooks:
        for name, network in networks.items():
            hooks.enter_context(network.register_forward_pre_hook(clock(name, -1)))
            hooks.enter_context(network.register_forward_hook(clock(name, 1)))
        yield totals


@torch.no_grad()
def matmul_gflops(device: torch.device, dtype: torch.dtype) -> dict[str, float]:
    """The rate of a large product through `torch.matmul`, and through the fastest library that PyTorch has here."""
    matrix = torch.randn(1, MATRIX_SIDE, MATRIX_SIDE, device=device, dtype=dtype)

    def rate() -> float:
        fastest = min(median_seconds(lambda: F.linear(matrix, matrix[0]), 1, device) for _ in range(6))
        return 2 * MATRIX_SIDE**3 / fastest / 1e9

    stock = rate()
    with fast_products(device):
        return {"stock": stock, "best": max(stock, rate())}
