"""The sweep of pose guidance (w_p) by appearance guidance (w_s) by steps."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from ..systems import COPY_SOURCE, Model, PipelineSystem, Settings, System


def _name(settings: Settings) -> str:
    return f"steps={settings.steps} w_p={settings.pose_guidance} w_s={settings.guidance}"


def sweep_systems(
    model: Model, own: Settings, steps: Sequence[int], pose_scales: Sequence[float], source_scales: Sequence[float]
) -> list[System]:
    """The model's `own` settings, then each other point of the grid, to be compared with those."""
    grid = (
        replace(own, steps=count, pose_guidance=pose_scale, guidance=source_scale)
        for count, pose_scale, source_scale in product(steps, pose_scales, source_scales)
    )
    return [
        PipelineSystem(_name(settings), model, settings, baseline=COPY_SOURCE if settings == own else _name(own))
        for settings in dict.fromkeys([own, *grid])
    ]
