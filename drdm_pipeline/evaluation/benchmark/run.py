"""One run of the benchmark, printed as it goes."""

import platform
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from ...formats.photos import read_photo
from ...guidance import branches
from ...pipeline import DRDMPipeline
from .calls import python_timings, timed, unet_gflop
from .meters import Timing, matmul_gflops
from .photos import Photos, write_photos
from .programs import command_timings, page_timings, start_timings

COLD_ROUNDS = 3


def _line(timing: Timing) -> str:
    memory = f"{timing.peak_megabytes:5.0f} MB" if timing.peak_megabytes else ""
    stages = ", ".join(f"{name} {1000 * seconds:.0f}" for name, seconds in timing.stages.items())
    return f"{timing.name:38}{timing.seconds:8.3f} s  {memory}  {stages and f'(ms: {stages})'}".rstrip()


def _unet_rate(pipe: DRDMPipeline, photos: Photos, timing: Timing) -> float:
    """GFLOP/s over a call at the pipeline's defaults."""
    config = pipe.config
    passes = len(branches(pose_scale=config.default_pose_guidance_scale, source_scale=config.default_guidance_scale))
    return unet_gflop(pipe, photos) * passes * config.default_steps / timing.stages["unet"]


def benchmark(
    pipe: DRDMPipeline, options: Sequence[str], *, megapixels: list[int], rounds: int, skip: Collection[str]
) -> dict[str, Any]:
    """`options` make the command and the page load the same model as `pipe`."""
    device, dtype = pipe.device, pipe.unet.dtype
    timings: list[Timing] = []

    def record(measured: Iterable[Timing]) -> None:
        for timing in measured:
            timings.append(timing)
            print(_line(timing), flush=True)

    machine = {"device": str(device), "dtype": str(dtype), "threads": torch.get_num_threads()}
    machine |= {"platform": platform.platform(terse=True), "torch": torch.__version__}
    print(", ".join(f"{name} {value}" for name, value in machine.items()))
    report: dict[str, Any] = {"machine": machine, "matmul_gflops": matmul_gflops(device, dtype), "unet_gflops": {}}
    with TemporaryDirectory() as scratch:
        sets = {f"{size} MP": photos for size, photos in write_photos(Path(scratch), megapixels).items()}
        first_label, first = next(iter(sets.items()))
        for label, photos in sets.items():
            record(python_timings(pipe, photos, label, rounds, many=photos is first))
        ours = next(timing for timing in timings if timing.name == f"python pose {first_label}")
        report["unet_gflops"]["default"] = _unet_rate(pipe, first, ours)

        if "command" not in skip:
            record(start_timings(min(rounds, COLD_ROUNDS)))
            for label, photos in sets.items():
                record(command_timings(photos, label, options, min(rounds, COLD_ROUNDS)))
        if "page" not in skip:
            record(page_timings(sets, options, rounds))
        if "paper" not in skip:  # last, so that its memory is not counted in the others'
            paper = DRDMPipeline.from_preset("paper").to(device)
            paper.set_progress_bar_config(disable=True)
            me, dancer = read_photo(first.me), read_photo(first.dancer)
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                call = partial(paper, me, dancer)
                one_step = partial(call, num_inference_steps=1)
                record([timed(paper, f"paper pose {first_label}", call, rounds=1, warm_up=one_step)])
            report["unet_gflops"]["paper"] = _unet_rate(paper, first, timings[-1])
            report["times_faster_than_paper"] = timings[-1].seconds / ours.seconds
            print(f"A new pose is {report['times_faster_than_paper']:.0f} times faster than with the paper preset.")

    rates = report["matmul_gflops"]
    print(f"Matrix product: {rates['stock']:.0f} GFLOP/s by default, {rates['best']:.0f} at best.")
    for name, rate in report["unet_gflops"].items():
        print(f"UNet, {name}: {rate:.0f} GFLOP/s, {rate / rates['best']:.0%} of the best.")
    return report | {"timings": [asdict(timing) for timing in timings]}
