"""Warm calls from Python."""

from collections.abc import Callable, Iterator
from typing import Any

import psutil
import torch
from torch.utils.flop_counter import FlopCounterMode

from ...formats.photos import read_photo
from ...people.named_poses import POSE_NAMES
from ...pipeline import DRDMPipeline
from .meters import Timing, median_seconds, peak_memory, seconds_in
from .photos import Photos

BATCH, FRAMES = 8, 16


def timed(
    pipe: DRDMPipeline,
    name: str,
    work: Callable[[], object],
    rounds: int,
    pictures: int = 1,
    warm_up: Callable[[], object] | None = None,
) -> Timing:
    # Memory is watched during the warm-up only, since the watching thread takes a core from the networks.
    with peak_memory(psutil.Process()) as peak:
        (warm_up or work)()
    networks = {
        "backbone": pipe.image_encoder,
        "annotator": pipe.annotator,
        **dict(pipe.bsdb.named_children()),
        "pose_encoder": pipe.pose_encoder,
        "unet": pipe.unet,
    }
    with seconds_in(networks, pipe.device) as totals:
        seconds = median_seconds(work, rounds, pipe.device) / pictures
    stages = {stage: total / rounds / pictures for stage, total in totals.items()}
    return Timing(name, seconds, peak[0], {**stages, "rest": max(seconds - sum(stages.values()), 0)})


def python_timings(pipe: DRDMPipeline, photos: Photos, label: str, rounds: int, *, many: bool) -> Iterator[Timing]:
    """Photos are decoded beforehand, and annotated within each call. `many` adds a batch and a sequence."""
    me, dancer, friend = map(read_photo, photos)
    cases: dict[str, tuple[Callable[[], object], int]] = {
        "annotate": (lambda: pipe.annotate(me), 1),
        "pose": (lambda: pipe(me, dancer), 1),
        "swap": (lambda: pipe(me, parts={"upper": friend}), 1),
    }
    if many:
        cases["batch"] = (lambda: pipe(me, list(POSE_NAMES[:BATCH])), BATCH)
        cases["sequence"] = (lambda: sum(1 for _ in pipe.animate(me, dancer, frames=FRAMES)), FRAMES)
    for name, (work, pictures) in cases.items():
        yield timed(pipe, f"python {name} {label}", work, max(1, rounds // pictures), pictures)


def unet_gflop(pipe: DRDMPipeline, photos: Photos) -> float:
    """The arithmetic in one pass of the UNet over one picture, counted on a copy that holds no numbers."""
    seen: list[Any] = []
    unguided: dict[str, Any] = {"num_inference_steps": 1, "guidance_scale": 1.0, "pose_guidance_scale": 1.0}
    with pipe.unet.register_forward_pre_hook(lambda _, inputs: seen.append(inputs)):
        pipe(photos.me, photos.dancer, **unguided)
    noisy, timestep, features = seen[0]

    def hollow(value: Any) -> Any:
        return [hollow(item) for item in value] if isinstance(value, list) else value.to("meta", torch.float32)

    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        unet = type(pipe.unet).from_config(pipe.unet.config)
        unet(hollow(noisy), hollow(timestep), features._make(map(hollow, features)))
    return counter.get_total_flops() / 1e9
